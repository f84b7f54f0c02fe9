import type { Event, Run, WindowInfo } from './index'

/** What an event says, without its envelope. */
export function fieldsOf<E extends Event>({ type: _type, replyTo: _replyTo, ...fields }: E) {
  return fields
}

/** A copy of the list with this item at its end, or in place of the one with the same key. */
export function put<T>(list: T[], item: T, key: keyof T): T[] {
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

/** Keeps the `windows` of a `sync_state` current. The same array where the event changes none. */
export function windowsAfter(windows: WindowInfo[], event: Event): WindowInfo[] {
  if (event.type === 'window_ready') return put(windows, fieldsOf(event), 'windowId')
  if (event.type === 'window_closed') return windows.filter(({ windowId }) => windowId !== event.windowId)
  const window = 'windowId' in event && windows.find(({ windowId }) => windowId === event.windowId)
  const change = window && changeTo(window, event)
  return change ? put(windows, { ...window, ...change }, 'windowId') : windows
}

/** The same for its `runs`. */
export function runsAfter(runs: Run[], event: Event): Run[] {
  if (event.type === 'run') return put(runs, event.run, 'sessionId')
  return event.type === 'run_closed' ? runs.filter(({ sessionId }) => sessionId !== event.sessionId) : runs
}
