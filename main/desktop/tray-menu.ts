import type { MenuItemConstructorOptions as Item } from 'electron'
import type { LinkState, StatusLine, WindowStatus } from '../protocol'
import type { LoginItem } from '../protocol/desktop'
import { type Activity, activitiesOf, isWorking, needsUser, shorten } from '../support/activities'
import type { Actions } from './actions'
import type { Snapshot } from './device-state'

export type TrayShape = 'disconnected' | 'idle' | 'working' | 'attention'

const NAME_LENGTH = 36
/** A menu never wraps, and is as wide as its longest line. */
const SENTENCE_LINES = /\S.{0,51}(?=\s|$)|\S{52}/gu
const MOST_SENTENCE_LINES = 4

const LINK_LABELS: Record<LinkState['state'], string> = {
  unconfigured: 'Local only: no backend is set up',
  off: 'Disconnected',
  connecting: 'Connecting…',
  connected: 'Connected',
  offline: 'Offline, trying again',
  refused: 'Token refused',
}

const STATUS_LABELS: Record<WindowStatus, string> = {
  starting: 'starting',
  idle: 'idle',
  thinking: 'working',
  tool_use: 'working',
  waiting: 'needs you',
  stopped: 'stopped',
}

/** A prompt comes first. A link that should be up and is not comes before work, which can go on for hours. */
export function trayShape(snapshot: Snapshot): TrayShape {
  const activities = activitiesOf(snapshot)
  const { state } = snapshot.link
  if (activities.some(needsUser)) return 'attention'
  if (state === 'offline' || state === 'refused' || state === 'connecting') return 'disconnected'
  if (activities.some(isWorking)) return 'working'
  return state === 'connected' ? 'idle' : 'disconnected'
}

export function trayTooltip(snapshot: Snapshot): string {
  const activities = activitiesOf(snapshot)
  const waiting = activities.filter(needsUser).length
  const working = activities.filter(isWorking).length
  const parts = [
    waiting && `${waiting} waiting for you`,
    working && `${working} working`,
    LINK_LABELS[snapshot.link.state],
  ]
  return `Claude Proxy: ${parts.filter(Boolean).join(' · ')}`
}

/** A single `&` would mark a mnemonic and vanish. */
const literal = (text: string): string => text.replaceAll('&', '&&')

function sentence(text: string, item: Item): Item[] {
  const lines = shorten(text, 1000).match(SENTENCE_LINES) ?? []
  if (lines.length > MOST_SENTENCE_LINES) lines.splice(MOST_SENTENCE_LINES, Infinity, '…')
  return lines.map((line) => ({ ...item, label: literal(line) }))
}

function linkItems({ link, settings }: Snapshot, actions: Actions): Item[] {
  const status = { label: LINK_LABELS[link.state], enabled: false }
  if (link.state === 'unconfigured' && !settings.serverUrl) {
    return [status, { label: 'Set up a backend…', click: () => actions.open('#/settings') }]
  }
  const host = URL.canParse(settings.serverUrl) ? new URL(settings.serverUrl).host : ''
  if (link.state === 'connected' && host) status.label += ` to ${literal(host)}`
  if (link.state === 'unconfigured') status.label = 'Not connected'
  return [
    status,
    ...sentence(link.reason ?? '', { enabled: false }),
    { label: settings.connect ? 'Disconnect' : 'Connect', click: () => actions.setConnected(!settings.connect) },
  ]
}

function activityItem(activity: Activity, actions: Actions): Item {
  const name = `${activity.kind === 'run' ? 'API: ' : ''}${shorten(activity.name, NAME_LENGTH)}`
  const status = STATUS_LABELS[needsUser(activity) ? 'waiting' : activity.status]
  return { id: activity.id, label: literal(`${name} — ${status}`), click: () => actions.open(activity.route) }
}

const PLAN_LIMITS = [
  { label: 'Session', percent: 'sessionPercent', resetsAt: 'sessionResetsAt', weekday: undefined },
  { label: 'Week', percent: 'weekPercent', resetsAt: 'weekResetsAt', weekday: 'short' },
] as const

/** Each window reports the plan as of its last turn. Usage only grows until a reset, so the newest is the highest. */
function usageItems(lines: StatusLine[], now: number): Item[] {
  return PLAN_LIMITS.flatMap(({ label, percent, resetsAt, weekday }) => {
    const [newest] = lines
      .flatMap(({ [percent]: used, [resetsAt]: until }) =>
        used !== null && (until ?? now) >= now ? { used, until } : [],
      )
      .sort((a, b) => (b.until ?? 0) - (a.until ?? 0) || b.used - a.used)
    if (!newest) return []
    const time =
      newest.until && new Date(newest.until).toLocaleString([], { weekday, hour: 'numeric', minute: '2-digit' })
    return { label: `${label}: ${Math.round(newest.used)}% used${time ? `, resets ${time}` : ''}`, enabled: false }
  })
}

function loginItems({ state }: LoginItem, actions: Actions): Item[] {
  const isOn = state === 'on' || state === 'needs_approval'
  const toggle: Item = {
    type: 'checkbox',
    label: state === 'unavailable' ? 'Start at login (installed app only)' : 'Start at login',
    checked: isOn,
    enabled: state !== 'unavailable',
    click: () => actions.setStartAtLogin(!isOn),
  }
  const approve = { label: 'Awaiting approval in System Settings…', click: actions.openLoginItemSettings }
  return state === 'needs_approval' ? [toggle, approve] : [toggle]
}

export function trayMenu(snapshot: Snapshot, loginItem: LoginItem, actions: Actions, now = Date.now()): Item[] {
  const activities = activitiesOf(snapshot).map((activity) => activityItem(activity, actions))
  const statusLines = snapshot.windows.flatMap(({ statusLine }) => statusLine ?? [])
  const sections: Item[][] = [
    linkItems(snapshot, actions),
    ...snapshot.notices.map(({ message }) => sentence(`⚠ ${message}`, { click: () => actions.open('#/') })),
    activities.length > 0 ? activities : [{ label: 'No windows', enabled: false }],
    usageItems(statusLines, now),
    [
      { label: 'New window…', click: () => actions.open('#/new') },
      { label: 'Open dashboard', click: () => actions.open() },
      { label: 'Settings…', click: () => actions.open('#/settings') },
    ],
    [...loginItems(loginItem, actions), { label: 'Quit', click: actions.quit }],
  ]
  return sections
    .filter((items) => items.length > 0)
    .flatMap((items, index): Item[] => (index === 0 ? items : [{ type: 'separator' }, ...items]))
}
