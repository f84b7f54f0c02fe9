const NEWLINE = 0x0a
const BACKSLASH = 0x5c
const SPACE = 0x20
const OUTPUT = Buffer.from('%output ')

export interface Reply {
  lines: string[]
  failed: boolean
  /** False for a block that no command of ours asked for, such as the attach itself or a hook's. */
  requested: boolean
}

export interface ParserListener {
  reply(reply: Reply): void
  output(paneId: string, bytes: Buffer): void
  notification(name: string): void
}

/** Control bytes and the backslash come as a backslash and three octal digits. */
function unescapeOutput(data: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(data.length)
  let length = 0
  for (let at = 0; at < data.length; at++) {
    const byte = data[at] ?? 0
    if (byte === BACKSLASH) {
      bytes[length++] = Number.parseInt(data.toString('latin1', at + 1, at + 4), 8)
      at += 3
    } else bytes[length++] = byte
  }
  return bytes.subarray(0, length)
}

/** Splits control mode's stream as bytes, because tmux cuts pane output in the middle of characters. */
export class ControlParser {
  private partial: Buffer[] = []
  /** `guard` is the time, number and flags of `%begin`. Captured text can look like `%end`, but not with these. */
  private block?: { guard: string; lines: string[] }

  constructor(private readonly listener: ParserListener) {}

  push(chunk: Buffer): void {
    let from = 0
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, from)) {
      const tail = chunk.subarray(from, at)
      const line = this.partial.length > 0 ? Buffer.concat([...this.partial, tail]) : tail
      this.partial = []
      from = at + 1
      this.readLine(line)
    }
    if (from < chunk.length) this.partial.push(chunk.subarray(from))
  }

  private readLine(line: Buffer): void {
    if (this.block) {
      const { guard, lines } = this.block
      const text = line.toString()
      if (text !== `%end ${guard}` && text !== `%error ${guard}`) return void lines.push(text)
      this.block = undefined
      this.listener.reply({ lines, failed: text.startsWith('%error'), requested: !guard.endsWith(' 0') })
    } else if (OUTPUT.equals(line.subarray(0, OUTPUT.length))) {
      const gap = line.indexOf(SPACE, OUTPUT.length)
      this.listener.output(line.toString('latin1', OUTPUT.length, gap), unescapeOutput(line.subarray(gap + 1)))
    } else {
      const [name = '', ...rest] = line.toString().split(' ')
      if (name === '%begin') this.block = { guard: rest.join(' '), lines: [] }
      else this.listener.notification(name)
    }
  }
}
