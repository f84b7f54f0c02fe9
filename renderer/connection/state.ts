import { shallow } from 'zustand/shallow'
import type {
  Delivery,
  Event,
  EventFields,
  IndexProgress,
  LinkState,
  Message,
  Notice,
  Run,
  SettingsView,
  WindowInfo,
} from '../../main/protocol'
import { put, runsAfter, windowsAfter } from '../../main/protocol/apply'

/** What a page knows of one machine. */
export interface MachineState {
  /** The page's own link. */
  phase: 'connecting' | 'open' | 'reconnecting'
  /** False while a hub answers in the machine's place. */
  isMachineOnline: boolean
  /** Counts `sync_state` events. Whatever was fetched or streamed is asked for again when it moves. */
  epoch: number
  version: string
  device: EventFields<'sync_state'>['device']
  windows: WindowInfo[]
  runs: Run[]
  /** Messages that wait for a window, whoever sent them. */
  queued: Delivery[]
  link: LinkState
  notices: Notice[]
  /** By window: the reply that is streaming. */
  replies: Record<string, string | undefined>
  /** By window: how it ended, for those that closed while this page was open. */
  closed: Record<string, (Event<'window_closed'> & { last?: WindowInfo }) | undefined>
  settings?: SettingsView
  index?: IndexProgress
}

export const initialState: MachineState = {
  phase: 'connecting',
  isMachineOnline: true,
  epoch: 0,
  version: '',
  device: { name: '', platform: '', home: '' },
  windows: [],
  runs: [],
  queued: [],
  link: { state: 'unconfigured' },
  notices: [],
  replies: {},
  closed: {},
}

const isPending = ({ state, unread }: Delivery) => state === 'queued' || unread

export const isWorking = ({ status }: Pick<WindowInfo, 'status'>): boolean =>
  status === 'thinking' || status === 'tool_use'

/** What is left of a streamed reply once the transcript has this message. The stream can be a reply ahead of it. */
function streamedBeyond(reply: string, { role, kind, blocks }: Message): string {
  if (kind === 'interrupt') return ''
  const text = blocks
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('')
    .trim()
  if (role !== 'assistant' || !text) return reply
  return reply.trimStart().startsWith(text) ? reply.trimStart().slice(text.length).trimStart() : ''
}

function repliesAfter(replies: MachineState['replies'], event: Event): MachineState['replies'] {
  if (!('windowId' in event) || !event.windowId) return replies
  const before = replies[event.windowId] ?? ''
  let reply = before
  if (event.type === 'message_delta') reply += event.text
  else if (event.type === 'message') reply = streamedBeyond(reply, event.message)
  else if (event.type === 'session_changed' || event.type === 'window_closed') reply = ''
  else if (event.type === 'status' && (event.status === 'idle' || event.status === 'stopped')) reply = ''
  return reply === before ? replies : { ...replies, [event.windowId]: reply }
}

function otherChanges(state: MachineState, event: Event): Partial<MachineState> | undefined {
  const find = (windowId: string) => state.windows.find((window) => window.windowId === windowId)
  switch (event.type) {
    case 'sync_state': {
      const { version, device, windows, runs, link, notices } = event
      const queued = event.deliveries.filter(isPending)
      const epoch = state.epoch + 1
      return { phase: 'open', epoch, version, device, windows, runs, link, notices, queued, replies: {} }
    }
    case 'window_ready': {
      // An answer may be a repeat from long ago, so it never replaces what events have said since.
      const isOldNews = event.replyTo !== undefined && (find(event.windowId) || state.closed[event.windowId])
      return isOldNews ? { windows: state.windows } : undefined
    }
    case 'window_closed':
      return { closed: { [event.windowId]: { ...event, last: find(event.windowId) }, ...state.closed } }
    case 'delivery':
      if (event.replyTo !== undefined) return undefined
      return { queued: put<Delivery>(state.queued, event, 'deliveryId').filter(isPending) }
    case 'message': {
      const queued = state.queued.filter(({ deliveryId }) => deliveryId !== event.deliveryId)
      return queued.length < state.queued.length ? { queued } : undefined
    }
    case 'link':
      return { link: event }
    case 'notices':
      return { notices: event.notices }
    case 'settings':
      return { settings: event.settings }
    case 'index_progress':
      return { index: event }
    case 'search_results':
      return { index: event.index }
    default:
      return undefined
  }
}

/** The same object where the event changes nothing. */
export function reduce(state: MachineState, event: Event): MachineState {
  const next = {
    ...state,
    windows: windowsAfter(state.windows, event),
    runs: runsAfter(state.runs, event),
    replies: repliesAfter(state.replies, event),
    ...otherChanges(state, event),
  }
  return shallow(state, next) ? state : next
}
