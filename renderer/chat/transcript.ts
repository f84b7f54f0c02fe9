import { createStore } from 'zustand'
import type { CommandInput, Message } from '../../main/protocol'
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
  error?: Error
}

/** The loaded stretch of one session: pages from its transcript, and live messages at its end. */
export class Transcript {
  readonly store = createStore<TranscriptState>(() => ({ rowsAbove: 0, generation: 0 }))
  /** Live messages that came while a page was on its way, which may or may not hold them. */
  private arrivedMeanwhile: Message[] | undefined
  private loads = 0

  constructor(
    private readonly connection: Connection,
    readonly sessionId: string,
    /** The message to open at. By default, the last. */
    private around?: string,
  ) {}

  listen(): () => void {
    return this.connection.onEvent((event) => {
      if ((event.type !== 'message' && event.type !== 'session_message') || event.sessionId !== this.sessionId) return
      this.arrivedMeanwhile?.push(event.message)
      const { messages, after } = this.store.getState()
      if (messages && !after) this.store.setState({ messages: append(messages, [event.message]) })
    })
  }

  /** Loads the first page, or after an outage what was missed. */
  refresh(): void {
    const { messages, after } = this.store.getState()
    if (!messages) this.open()
    else if (!after) this.showLatest()
  }

  showLatest(): void {
    this.around = undefined
    this.open()
  }

  loadEarlier(): void {
    const { before } = this.store.getState()
    if (!before || this.arrivedMeanwhile) return
    void this.load({ before, limit: PAGE }, (page, { messages = [], rowsAbove }) => ({
      messages: append(page.messages, messages),
      before: page.before,
      rowsAbove: rowsAbove + toRows(append(page.messages, messages)).length - toRows(messages).length,
    }))
  }

  loadLater(): void {
    const { after } = this.store.getState()
    if (!after || this.arrivedMeanwhile) return
    void this.load({ after, limit: PAGE }, (page, { messages = [] }) => ({
      messages: append(messages, page.messages),
      after: page.after,
    }))
  }

  private open(): void {
    void this.load({ around: this.around, limit: FIRST_PAGE }, (page, { messages = [], generation }) => {
      const { before, after } = page
      const overlap = messages.findIndex(({ id }) => id === page.messages[0]?.id)
      if (overlap >= 0) return { messages: append(messages.slice(0, overlap), page.messages), after }
      return { messages: page.messages, before, after, rowsAbove: 0, generation: generation + 1 }
    })
  }

  /** A newer load overrides an older one. */
  private async load(
    where: Omit<CommandInput<'get_messages'>, 'sessionId'>,
    merge: (
      page: { messages: Message[]; before?: string; after?: string },
      state: TranscriptState,
    ) => Partial<TranscriptState>,
  ): Promise<void> {
    const load = ++this.loads
    const arrived = this.arrivedMeanwhile ?? []
    this.arrivedMeanwhile = arrived
    this.store.setState({ error: undefined })
    const page = await this.connection
      .call('get_messages', { sessionId: this.sessionId, ...where })
      .catch((error: Error) => error)
    if (load !== this.loads) return
    this.arrivedMeanwhile = undefined
    if (page instanceof Error) return this.store.setState({ error: page })
    const state = { ...this.store.getState(), ...merge(page, this.store.getState()) }
    this.store.setState(state.after ? state : { ...state, messages: append(state.messages ?? [], arrived) })
  }
}
