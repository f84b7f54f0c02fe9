import type {
  Delivery,
  Event,
  EventFields,
  IndexProgress,
  LinkState,
  Notice,
  Run,
  SettingsView,
  WindowInfo,
} from '../../main/protocol'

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

export const isWorking = ({ status }: Pick<WindowInfo, 'status'>): boolean =>
  status === 'thinking' || status === 'tool_use'

const upsert = <T>(list: T[], item: T, isSame: (other: T) => boolean): T[] =>
  list.some(isSame) ? list.map((other) => (isSame(other) ? item : other)) : [...list, item]

/** The part of the state that an event changes, if any. */
export function reduce(state: MachineState, event: Event): Partial<MachineState> | undefined {
  const patch = (windowId: string, fields: Partial<WindowInfo>) => ({
    windows: state.windows.map((window) => (window.windowId === windowId ? { ...window, ...fields } : window)),
  })
  const find = (windowId: string) => state.windows.find((window) => window.windowId === windowId)
  const endReply = (windowId: string) =>
    state.replies[windowId] ? { replies: { ...state.replies, [windowId]: undefined } } : undefined

  switch (event.type) {
    case 'sync_state': {
      const { version, device, windows, runs, link, notices } = event
      const queued = event.deliveries.filter((delivery) => delivery.state === 'queued')
      const epoch = state.epoch + 1
      return { phase: 'open', epoch, version, device, windows, runs, link, notices, queued, replies: {} }
    }
    case 'window_ready':
      // An answer may be a repeat from long ago, so it never replaces what events have said since.
      if (event.replyTo !== undefined && (find(event.windowId) || state.closed[event.windowId])) return undefined
      return { windows: upsert<WindowInfo>(state.windows, event, ({ windowId }) => windowId === event.windowId) }
    case 'window_closed':
      return {
        windows: state.windows.filter(({ windowId }) => windowId !== event.windowId),
        closed: { [event.windowId]: { ...event, last: find(event.windowId) }, ...state.closed },
      }
    case 'window_renamed':
      return patch(event.windowId, { name: event.name })
    case 'session_changed':
      return { ...patch(event.windowId, { sessionId: event.sessionId, cwd: event.cwd }), ...endReply(event.windowId) }
    case 'status':
      return {
        ...patch(event.windowId, { status: event.status, detail: event.detail }),
        ...((event.status === 'idle' || event.status === 'stopped') && endReply(event.windowId)),
      }
    case 'status_line':
      return patch(event.windowId, { statusLine: event })
    case 'interactive':
      return patch(event.windowId, { prompt: event.prompt })
    case 'interactive_closed':
      return find(event.windowId)?.prompt?.promptId === event.promptId
        ? patch(event.windowId, { prompt: undefined })
        : undefined
    case 'message_delta':
      return { replies: { ...state.replies, [event.windowId]: (state.replies[event.windowId] ?? '') + event.text } }
    case 'message': {
      // Thinking reaches the transcript while the text after it may be streaming already.
      const { role, kind, blocks } = event.message
      const isReply = role === 'assistant' && blocks.some((block) => block.type !== 'thinking')
      return isReply || kind === 'interrupt' ? endReply(event.windowId) : undefined
    }
    case 'delivery': {
      if (event.replyTo !== undefined) return undefined
      const isSame = ({ deliveryId }: Delivery) => deliveryId === event.deliveryId
      return { queued: upsert<Delivery>(state.queued, event, isSame).filter(({ state }) => state === 'queued') }
    }
    case 'run':
      return { runs: upsert(state.runs, event.run, ({ sessionId }) => sessionId === event.run.sessionId) }
    case 'run_closed':
      return { runs: state.runs.filter(({ sessionId }) => sessionId !== event.sessionId) }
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
