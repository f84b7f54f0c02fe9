import { MAX_FRAME_BYTES } from '../protocol'

/** Past this many unwritten bytes, whoever can wait does. */
const PAUSE_BYTES = 1024 * 1024
/** A reader this far behind is cut, to bound memory. It catches up from the transcript when it is back. */
const CUT_BYTES = 2 * MAX_FRAME_BYTES

interface Connection {
  /** Bytes that wait to be written. */
  size(): number
  /** Calls `done` also where the connection closes first. */
  write(text: string, done: () => void): void
  cut(): void
}

/** What to do about a slow reader, for sockets and event streams alike. */
export class Backlog {
  private written = Promise.resolve()

  constructor(private readonly connection: Connection) {}

  write(text: string): void {
    if (this.connection.size() > CUT_BYTES) this.connection.cut()
    else this.written = new Promise((resolve) => this.connection.write(text, () => resolve()))
  }

  readonly drained = (): Promise<void> | undefined => (this.connection.size() > PAUSE_BYTES ? this.written : undefined)
}
