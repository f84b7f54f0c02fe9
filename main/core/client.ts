import type { Logger } from 'pino'
import { commands, type Event, type EventType, MAX_FRAME_BYTES, ProxyError } from '../protocol'
import { errorEvent, idOf, type ParsedCommand, parseCommand, parseFrame } from '../protocol/parse'
import type { Windows } from '../windows'
import type { Caller, Handlers } from './handlers'
import type { Ledger } from './ledger'
import { type Cursors, MessageFeed } from './message-feed'
import { TerminalStreams } from './terminal-streams'

/** Answers that are news to every client. The one that asked gets them once, as its answer. */
const NEWS: EventType[] = ['window_ready', 'window_closed', 'delivery', 'settings']

/** A door's side of one connection. */
export interface Peer {
  isRemote?: boolean
  send(event: Event): void
  /** Where too much waits to be written, a promise that it has been. Replays wait on it. */
  drained?(): Promise<void> | undefined
  /** Adds to the cursors that `sync_state` brought. */
  completeCursors?(given: Cursors): Cursors
}

export interface ClientDependencies {
  handlers: Handlers
  ledger: Ledger
  windows: Windows
  log: Logger
  emit(event: Event): void
  onEvent(listener: (event: Event) => void): () => void
}

/** One connection through any door: it validates commands, runs them and passes events on. */
export class Client implements Caller {
  readonly isRemote: boolean
  readonly streams = new TerminalStreams((event) => this.send(event))
  readonly feed: MessageFeed
  private cleanUps: (() => void)[] | undefined = [() => this.streams.closeAll(), () => this.feed.hold()]
  private ownNews?: Event

  constructor(
    private readonly core: ClientDependencies,
    private readonly peer: Peer,
  ) {
    this.isRemote = peer.isRemote ?? false
    this.feed = new MessageFeed(core.windows, peer, core.log)
    this.onClose(
      core.onEvent((event) => {
        if (event.type === 'message') this.feed.live(event)
        else if (event !== this.ownNews) this.send(event)
      }),
    )
  }

  send(event: Event): void {
    if (this.cleanUps) this.peer.send(event)
  }

  replay(cursors: Cursors = {}): void {
    this.feed.replay(this.peer.completeCursors?.(cursors) ?? cursors)
  }

  onClose(cleanUp: () => void): void {
    if (this.cleanUps) this.cleanUps.push(cleanUp)
    else cleanUp()
  }

  /** Takes a frame as it came from a socket. Never throws. */
  receiveText(frame: Buffer | string): void {
    try {
      if (frame.length > MAX_FRAME_BYTES) throw new ProxyError('too_large', 'A frame may have 32 MB.')
      void this.receive(parseFrame(frame.toString()))
    } catch (error) {
      this.send(errorEvent(error))
    }
  }

  /** Runs a command and sends its answer. Never rejects. */
  async receive(frame: unknown): Promise<void> {
    const replyTo = idOf(frame)
    const answer = await this.run(frame)
    if (replyTo !== undefined) this.send({ ...answer, replyTo })
    else if (answer.type !== 'ok') this.send(answer)
  }

  async run(frame: unknown): Promise<Event> {
    try {
      const command = parseCommand(frame)
      const id = idOf(frame)?.toString()
      const carryOut = () => this.carryOut(command, id)
      return await (id !== undefined && commands[command.type].changes
        ? this.core.ledger.once(id, command.type, carryOut)
        : carryOut())
    } catch (error) {
      return this.failure(error)
    }
  }

  close(): void {
    const cleanUps = this.cleanUps ?? []
    this.cleanUps = undefined
    for (const cleanUp of cleanUps) cleanUp()
  }

  private async carryOut({ type, fields }: ParsedCommand, id?: string): Promise<Event> {
    const handler = this.core.handlers[type] as (fields: object, caller: Caller) => Promise<object | undefined>
    const { answer: answerType, changes } = commands[type]
    try {
      const result = await handler({ ...fields, id }, this)
      const answer = { type: answerType, ...(answerType !== 'ok' && result) } as Event
      if (changes && NEWS.includes(answer.type)) {
        this.ownNews = answer
        this.core.emit(answer)
      }
      return answer
    } catch (error) {
      return { ...this.failure(error), ...('windowId' in fields && { windowId: fields.windowId }) }
    }
  }

  private failure(error: unknown): Event<'error'> {
    if (!(error instanceof ProxyError)) this.core.log.error({ err: error }, 'a command failed')
    return errorEvent(error)
  }
}
