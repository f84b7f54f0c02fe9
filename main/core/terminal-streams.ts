import { type Event, ProxyError } from '../protocol'
import type { TerminalStream, TerminalViewer } from '../support/terminal-stream'

const MAX_STREAMS_PER_CLIENT = 200

/** One client's mirrors and shells, by the ids that it chose. */
export class TerminalStreams {
  /** Promises, so that keys typed while a stream opens wait for it, in order. */
  private readonly byId = new Map<string, Promise<TerminalStream>>()

  constructor(private readonly send: (event: Event) => void) {}

  async open(streamId: string, start: (viewer: TerminalViewer) => Promise<TerminalStream>): Promise<void> {
    this.close(streamId)
    if (this.byId.size >= MAX_STREAMS_PER_CLIENT) {
      throw new ProxyError('too_many', `A client may have ${MAX_STREAMS_PER_CLIENT} terminals open. Close one first.`)
    }
    const forget = () => this.byId.get(streamId) === stream && this.byId.delete(streamId)
    const stream: Promise<TerminalStream> = start({
      reset: (screen) => this.send({ type: 'terminal_reset', streamId, ...screen }),
      output: (data) => this.send({ type: 'terminal_output', streamId, data }),
      closed: () => forget() && this.send({ type: 'terminal_closed', streamId }),
    })
    this.byId.set(streamId, stream)
    await stream.catch((error) => {
      forget()
      throw error
    })
  }

  find(streamId: string): Promise<TerminalStream> | undefined {
    return this.byId.get(streamId)
  }

  get(streamId: string): Promise<TerminalStream> {
    return this.find(streamId) ?? Promise.reject(new ProxyError('not_found', 'That terminal is closed. Open it again.'))
  }

  close(streamId: string): void {
    this.byId.get(streamId)?.then(
      (stream) => stream.close(),
      () => {},
    )
    this.byId.delete(streamId)
  }

  closeAll(): void {
    for (const streamId of this.byId.keys()) this.close(streamId)
  }
}
