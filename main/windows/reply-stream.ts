/** A piece that comes this long after a whole reply is taken for the start of the next. */
const LATE_MS = 2000
const MAX_REMEMBERED = 16

interface Stream {
  next: number
  early: Map<number, string>
  text: string
  isOver: boolean
}

/**
 * Puts MessageDisplay's pieces in order. Each comes by a process of its own, so one can overtake another,
 * or come after the transcript has given the whole reply, when it must be dropped.
 */
export class ReplyStream {
  private readonly streams = new Map<string, Stream>()
  private unstreamed?: { text: string; at: number }

  /** Returns the text by which the reply grows. */
  add(messageId: string, index: number, delta: string): string {
    const stream = this.streams.get(messageId) ?? this.open(messageId, delta)
    stream.early.set(index, delta)
    let growth = ''
    for (; stream.early.has(stream.next); stream.next++) {
      growth += stream.early.get(stream.next)
      stream.early.delete(stream.next)
    }
    stream.text += growth
    return stream.isOver ? '' : growth
  }

  /** The transcript has this reply. */
  landed(text: string): void {
    const stream = [...this.streams.values()].find((stream) => !stream.isOver && overlaps(text, stream.text))
    if (stream) stream.isOver = true
    this.unstreamed = stream ? undefined : { text, at: Date.now() }
  }

  /** A new turn: what was streamed before it is over, even if it never reached the transcript. */
  reset(): void {
    for (const stream of this.streams.values()) stream.isOver = true
    this.unstreamed = undefined
  }

  private open(messageId: string, delta: string): Stream {
    const { text = '', at = 0 } = this.unstreamed ?? {}
    const stream = {
      next: 0,
      early: new Map(),
      text: '',
      isOver: Date.now() - at < LATE_MS && text.includes(delta.trim()),
    }
    this.streams.set(messageId, stream)
    for (const id of [...this.streams.keys()].slice(0, -MAX_REMEMBERED)) this.streams.delete(id)
    return stream
  }
}

const overlaps = (whole: string, streamed: string) =>
  whole.trim().startsWith(streamed.trim()) || streamed.trim().startsWith(whole.trim())
