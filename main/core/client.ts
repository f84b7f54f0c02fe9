import type { Logger } from 'pino'
import { commands, type Event, MAX_FRAME_BYTES, ProxyError } from '../protocol'
import { errorEvent, idOf, type ParsedCommand, parseCommand, parseFrame } from '../protocol/parse'
import type { Caller, Handlers } from './handlers'
import { TerminalStreams } from './terminal-streams'

/** A door's side of one connection. */
export interface Peer {
  isRemote?: boolean
  send(event: Event): void
  /** Where too much waits to be written, a promise that it has been. Replays wait on it. */
  drained?(): Promise<void> | undefined
}

export interface ClientDependencies {
  handlers: Partial<Handlers>
  log: Logger
  onEvent(listener: (event: Event) => void): () => void
}

/** One connection through any door: it validates commands, runs them and passes events on. */
export class Client implements Caller {
  readonly isRemote: boolean
  readonly streams = new TerminalStreams((event) => this.send(event))
  private cleanUps: (() => void)[] | undefined = [() => this.streams.closeAll()]

  constructor(
    private readonly core: ClientDependencies,
    private readonly peer: Peer,
  ) {
    this.isRemote = peer.isRemote ?? false
    this.onClose(core.onEvent((event) => this.send(event)))
  }

  send(event: Event): void {
    if (this.cleanUps) this.peer.send(event)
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
      return await this.execute(parseCommand(frame), idOf(frame)?.toString())
    } catch (error) {
      if (!(error instanceof ProxyError)) this.core.log.error({ err: error }, 'a command failed')
      return errorEvent(error)
    }
  }

  close(): void {
    const cleanUps = this.cleanUps ?? []
    this.cleanUps = undefined
    for (const cleanUp of cleanUps) cleanUp()
  }

  private async execute({ type, fields }: ParsedCommand, id?: string): Promise<Event> {
    const handler = this.core.handlers[type] as (fields: object, caller: Caller) => Promise<object | undefined>
    if (!handler) throw new ProxyError('unknown_command', `${type} has no handler.`)
    const answer = commands[type].answer
    const result = await handler({ ...fields, id }, this)
    return { ...(answer !== 'ok' && result), type: answer } as Event
  }
}
