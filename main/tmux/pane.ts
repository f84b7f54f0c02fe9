import { StringDecoder } from 'node:string_decoder'
import { Emitter } from '../support/emitter'
import type { ControlConnection, TmuxCommand } from './connection'
import { literalFormat } from './quote'

/** Bytes in one `send-keys`: each is an argument, and tmux's parser has a bounded stack. */
const BYTES_PER_COMMAND = 200

export interface Capture {
  /** With colours. */
  lines: string[]
  cols: number
  rows: number
  cursor: { x: number; y: number }
}

/**
 * One pane on one connection. A server never reuses a pane's id, and the connection ends with its server,
 * so a Pane can never act on another program's pane.
 */
export class Pane {
  private readonly decoder = new StringDecoder('utf8')
  private readonly output = new Emitter<string>()
  private readonly resized = new Emitter()
  private readonly gone = new Emitter()
  readonly onOutput = this.output.subscribe
  readonly onResize = this.resized.subscribe
  readonly onGone = this.gone.subscribe
  /** A person's terminal is attached to its window or its session. */
  isAttended = false
  private size?: string

  constructor(
    readonly connection: ControlConnection,
    readonly id: string,
    readonly pid: number,
  ) {}

  receive(bytes: Buffer): void {
    const text = this.decoder.write(bytes)
    if (text) this.output.emit(text)
  }

  noteSize(size: string): void {
    if (this.size && size !== this.size) this.resized.emit()
    this.size = size
  }

  noteGone(): void {
    this.gone.emit()
  }

  async capture(): Promise<Capture> {
    const [lines = [], [state = ''] = []] = await this.connection.run([
      ['capture-pane', '-p', '-e', '-t', this.id],
      ['display-message', '-p', '-t', this.id, '#{pane_width} #{pane_height} #{cursor_x} #{cursor_y}'],
    ])
    const [cols = 0, rows = 0, x = 0, y = 0] = state.split(' ').map(Number)
    return { lines, cols, rows, cursor: { x, y } }
  }

  /** What a program that has ended left behind, with wrapped lines joined. */
  async lastOutput(): Promise<string[]> {
    const [lines = []] = await this.connection.run([['capture-pane', '-p', '-J', '-S', '-100', '-t', this.id]])
    return lines
  }

  /** Presses a key by its tmux name. */
  press(key: string, times = 1): Promise<void> {
    return this.send([['send-keys', '-N', String(times), '-t', this.id, '--', key]])
  }

  /** Writes text as a keyboard would, unchanged. */
  write(text: string): Promise<void> {
    const hex = Buffer.from(text).toString('hex').match(/../g) ?? []
    const commands: TmuxCommand[] = []
    for (let at = 0; at < hex.length; at += BYTES_PER_COMMAND) {
      commands.push(['send-keys', '-H', '-t', this.id, ...hex.slice(at, at + BYTES_PER_COMMAND)])
    }
    return this.send(commands)
  }

  /** Makes one bracketed paste of each piece. Either all of them arrive, or none. */
  paste(pieces: string[]): Promise<void> {
    const buffer = `claude-proxy-${this.id}`
    return this.send(
      pieces.flatMap((piece) => [
        ['set-buffer', '-b', buffer, '--', piece],
        ['paste-buffer', '-p', '-r', '-d', '-b', buffer, '-t', this.id],
      ]),
    )
  }

  async rename(name: string): Promise<void> {
    await this.connection.run([['rename-window', '-t', this.id, '--', literalFormat(name)]])
  }

  async kill(): Promise<void> {
    await this.connection.run([['kill-pane', '-t', this.id]]).catch((error) => {
      // The session ends with its last pane, and may not answer first.
      if (this.connection.isOpen) throw error
    })
  }

  private async send(commands: TmuxCommand[]): Promise<void> {
    // In copy mode, tmux would take the keys itself.
    await this.connection.run([['copy-mode', '-q', '-t', this.id], ...commands])
  }
}
