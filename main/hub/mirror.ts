import type { Event, EventFields, WindowInfo } from '../protocol'

/** Settled deliveries that are kept, for a viewer that was away when they settled. */
const RECENT_DELIVERIES = 100

/** What the device would answer to `sync_state`. */
export type DeviceState = Omit<EventFields<'sync_state'>, 'hello' | 'link'>

export const NEVER_CONNECTED: DeviceState = {
  version: '',
  device: { name: '', platform: '', home: '' },
  windows: [],
  deliveries: [],
  runs: [],
  notices: [],
}

function fieldsOf<E extends Event>({ type: _type, replyTo: _replyTo, ...fields }: E) {
  return fields
}

function put<T>(list: T[], item: T, key: keyof T): T[] {
  const index = list.findIndex((other) => other[key] === item[key])
  return index < 0 ? [...list, item] : list.with(index, item)
}

function changeTo(window: WindowInfo, event: Event): Partial<WindowInfo> | undefined {
  switch (event.type) {
    case 'window_renamed':
      return { name: event.name }
    case 'session_changed':
      return { sessionId: event.sessionId, cwd: event.cwd }
    case 'status':
      return { status: event.status, detail: event.detail }
    case 'status_line': {
      const { windowId: _, ...statusLine } = fieldsOf(event)
      return { statusLine }
    }
    case 'interactive':
      return { prompt: event.prompt }
    case 'interactive_closed':
      return window.prompt?.promptId === event.promptId ? { prompt: undefined } : undefined
  }
}

/** The state after an event; the same object where the event changes nothing. */
export function applyEvent(state: DeviceState, event: Event): DeviceState {
  switch (event.type) {
    case 'sync_state': {
      const { hello: _hello, link: _link, ...whole } = fieldsOf(event)
      return whole
    }
    case 'window_ready':
      return { ...state, windows: put(state.windows, fieldsOf(event), 'windowId') }
    case 'window_closed':
      return { ...state, windows: state.windows.filter(({ windowId }) => windowId !== event.windowId) }
    case 'run':
      return { ...state, runs: put(state.runs, event.run, 'sessionId') }
    case 'run_closed':
      return { ...state, runs: state.runs.filter(({ sessionId }) => sessionId !== event.sessionId) }
    case 'notices':
      return { ...state, notices: event.notices }
    case 'delivery': {
      const known = state.deliveries.find(({ deliveryId }) => deliveryId === event.deliveryId)
      if (known && event.state === 'queued' && (known.state !== 'queued' || known.reason === event.reason)) return state
      const all = put(state.deliveries, { preview: known?.preview, ...fieldsOf(event) }, 'deliveryId')
      const old = all.length - RECENT_DELIVERIES
      return { ...state, deliveries: all.filter((delivery, index) => index >= old || delivery.state === 'queued') }
    }
  }
  const window = 'windowId' in event && state.windows.find(({ windowId }) => windowId === event.windowId)
  const change = window && changeTo(window, event)
  return change ? { ...state, windows: put(state.windows, { ...window, ...change }, 'windowId') } : state
}
