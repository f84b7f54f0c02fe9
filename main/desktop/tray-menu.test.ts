import { expect, test } from 'vitest'
import { trayMenu, trayShape } from './tray-menu'

const NOW = Date.UTC(2030, 0, 1)
const HOUR = 3_600_000

const snapshot = ({ state = 'connected', reason, windows = [], runs = [], notices = [] } = {}) => ({
  link: { state, reason },
  windows: windows.map((window, index) => ({ windowId: `w${index}`, name: 'app', status: 'idle', ...window })),
  runs,
  notices,
  settings: { serverUrl: state === 'unconfigured' ? '' : 'wss://user:secret@hub.test/api', connect: state !== 'off' },
})
const labels = (fields, login = 'off') =>
  trayMenu(snapshot(fields), { state: login }, {}, NOW).flatMap(({ label }) => label ?? [])

test.each([
  ['connected', 'idle', 'idle'],
  ['connected', 'tool_use', 'working'],
  ['connected', 'waiting', 'attention'],
  ['off', 'idle', 'disconnected'],
  ['unconfigured', 'thinking', 'working'],
  ['refused', 'thinking', 'disconnected'],
  ['offline', 'waiting', 'attention'],
])('a link that is %s and a window that is %s show as %s', (state, status, shape) => {
  expect(trayShape(snapshot({ state, windows: [{ status }] }))).toBe(shape)
})

test('the link shows its host alone, or why it is down', () => {
  expect(labels().slice(0, 2)).toEqual(['Connected to hub.test', 'Disconnect'])
  expect(labels({ state: 'off' }).slice(0, 2)).toEqual(['Disconnected', 'Connect'])
  const reason = 'The backend refused the token. Create a new one for this device, and enter it in Settings.'
  const [status, ...rest] = labels({ state: 'refused', reason })
  expect([status, rest.slice(0, 2).join(' ')]).toEqual(['Token refused', reason])
})

test('windows and API runs are listed as they are named', () => {
  const runs = ['api', 'elsewhere'].map((origin) => ({ origin, sessionId: origin, title: origin, status: 'thinking' }))
  expect(labels({ windows: [{ name: 'R&D\nnotes', status: 'waiting' }], runs }).slice(2, 5)).toEqual([
    'R&&D notes — needs you',
    'API: api — working',
    'New window…',
  ])
})

test('plan usage is the newest that any window has seen, and none after a reset', () => {
  const seen = (sessionPercent, hours) => ({
    statusLine: { sessionPercent, sessionResetsAt: NOW + hours * HOUR, weekPercent: null, weekResetsAt: null },
  })
  const usage = (...windows) => labels({ windows }).filter((label) => label.includes('% used'))
  expect(usage(seen(90, -1), seen(10, 4), seen(24.4, 4))).toEqual([
    expect.stringMatching(/^Session: 24% used, resets \d/),
  ])
  expect(usage(seen(90, -1))).toEqual([])
})

test('no notice makes the menu huge', () => {
  const all = labels({ notices: [{ id: 'n', message: `/${'long-path'.repeat(500)} is damaged` }] })
  expect(Math.max(...all.map((label) => label.length))).toBeLessThan(60)
  expect(all.length).toBeLessThan(15)
})

test('a login item that awaits approval says so', () => {
  expect(labels({}, 'needs_approval')).toContain('Awaiting approval in System Settings…')
})
