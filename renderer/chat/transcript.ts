import { createStore } from 'zustand'
import type { Answer, CommandInput, Message } from '../../main/protocol'
import type { Connection } from '../connection/connection'
import { append, toRows } from './rows'

/** The first page fills a tall screen and no more, so that any session opens as fast as a short one. */
const FIRST_PAGE = 50
const PAGE = 100

interface TranscriptState {
  /** Absent until the first page is in. */
  messages?: Message[]
  before?: string
  after?: string
  /** How many rows earlier pages have put before the first page's. */
  rowsAbove: number
  /** Moves when the messages are replaced rather than added to. */
  generation: number
  failure?: { error: Error; retry(): void }
}

type Place = Omit<CommandInput<'get_messages'>, 'sessionId'>
type Merge = (page: Answer<'get_messages'>, state: TranscriptState) => Partial<TranscriptState>

/** A page that starts within what is loaded carries on from there. Any other takes its place, leaving no gap. */
const replaceEnd: Merge = ({ messages: page, before, after }, { messages = [], generation }) => {
  const overlap = messages.findIndex(({ id }) => id === page[0]?.id)
  if (overlap >= 0) return { messages: append(messages.slice(0, overlap), page), after }
  return { messages: page, before, after, rowsAbove: 0, generation: generation + 1 }
}

/** The loaded stretch of one session: pages from its transcript, and live messages at its end. */
export class Transcript {
  readonly store = createStore<TranscriptState>(() => ({ rowsAbove: 0, generation: 0 }))
  /** Live messages that came while a page was on its way, which may or may not hold them. */
  private arrivedMeanwhile: Message[] | undefined
  private loads = Promise.resolve()

  constructor(
    private readonly connection: Connection,
    readonly sessionId: string,
    /** The message to open at. By default, the last. */
    private readonly around?: string,
  ) {}

  listen(): () => void {
    return this.connection.onEvent((event) => {
      if ((event.type !== 'message' && event.type !== 'session_message') || event.sessionId !== this.sessionId) return
      this.arrivedMeanwhile?.push(event.message)
      const { messages, after } = this.store.getState()
      if (!messages || after) return
      this.store.setState({ messages: append(messages, [event.message]) })
      // A prompt may follow a rewind, or a stop before the first word, which drop messages that are still shown.
      const { role, kind, blocks } = event.message
      if (role === 'user' && !kind && blocks.some(({ type }) => type === 'text')) this.refresh()
    })
  }

  /** Loads the first page, or after an outage what was missed. */
  refresh(): void {
    this.load(
      ({ messages, after }) => (after ? undefined : { around: messages ? undefined : this.around, limit: FIRST_PAGE }),
      replaceEnd,
    )
  }

  loadIfMissing(): void {
    this.load(({ messages }) => (messages ? undefined : { around: this.around, limit: FIRST_PAGE }), replaceEnd)
  }

  showLatest(): void {
    this.load(() => ({ limit: FIRST_PAGE }), replaceEnd)
  }

  loadEarlier(): void {
    this.load(
      ({ before }) => (before ? { before, limit: PAGE } : undefined),
      (page, { messages: old = [], rowsAbove }) => {
        const messages = append(page.messages, old)
        return { messages, before: page.before, rowsAbove: rowsAbove + toRows(messages).length - toRows(old).length }
      },
    )
  }

  loadLater(): void {
    this.load(
      ({ after }) => (after ? { after, limit: PAGE } : undefined),
      (page, { messages = [] }) => ({ messages: append(messages, page.messages), after: page.after }),
    )
  }

  /** One page at a time, each placed by the state that the one before has left. */
  private load(placeOf: (state: TranscriptState) => Place | undefined, merge: Merge): void {
    this.loads = this.loads.then(async () => {
      const place = placeOf(this.store.getState())
      if (!place) return
      const arrived: Message[] = []
      this.arrivedMeanwhile = arrived
      try {
        const page = await this.connection.call('get_messages', { sessionId: this.sessionId, ...place })
        const state = { ...this.store.getState(), ...merge(page, this.store.getState()), failure: undefined }
        this.store.setState(state.after ? state : { ...state, messages: append(state.messages ?? [], arrived) })
      } catch (error) {
        this.store.setState({ failure: { error: error as Error, retry: () => this.load(placeOf, merge) } })
      }
      this.arrivedMeanwhile = undefined
    })
  }
}
