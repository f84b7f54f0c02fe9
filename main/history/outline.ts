import { statSync } from 'node:fs'
import { type Entry, toEntry } from '../claude/entries'
import { parseRecord } from '../claude/records'
import { fingerprint, readLines } from '../claude/transcript-lines'
import { Pacer } from '../support/pacer'
import { type Thread, threadOf, type View } from './thread'

/** The first read from the end. Each further one doubles what is known. */
const FIRST_READ_BYTES = 256 * 1024

function messagesOf(entries: Entry[], view: View): Entry[] {
  if (view === 'reader') return entries.filter(({ isShown }) => isShown)
  // A prompt that was sent during a turn can be stored twice.
  const seen = new Set(entries.map(({ uuid }) => uuid))
  return entries.filter(({ uuid, sdkId }) => sdkId === uuid || (sdkId && !seen.has(sdkId) && seen.add(sdkId)))
}

/** The entries of one transcript, read from its end as far back as has been needed. */
export class Outline {
  private entries: Entry[] = []
  private start = 0
  private end = 0
  private endPrint = ''
  private threads: Partial<Record<View, Thread>> = {}
  private queue: Promise<unknown> = Promise.resolve()

  constructor(
    readonly path: string,
    private readonly firstReadBytes = FIRST_READ_BYTES,
  ) {}

  /** The newest messages: all of them, or as many as make `isEnough` true. */
  messages(view: View, isEnough: (messages: Entry[]) => boolean): Promise<Thread> {
    return this.readUntil(() => {
      if (!this.threads[view]) {
        const { entries, isComplete } = threadOf(this.entries, this.start === 0, view)
        this.threads[view] = { entries: messagesOf(entries, view), isComplete }
      }
      const thread = this.threads[view]
      return { value: thread, isEnough: thread.isComplete || isEnough(thread.entries) }
    })
  }

  /** Like `messages`, in the order of the file and with the branches that a rewind left behind. */
  everything(isEnough: (messages: Entry[]) => boolean): Promise<Thread> {
    return this.readUntil(() => {
      const entries = messagesOf(this.entries, 'reader')
      return { value: { entries, isComplete: this.start === 0 }, isEnough: isEnough(entries) }
    })
  }

  private readUntil<T>(attempt: () => { value: T; isEnough: boolean }): Promise<T> {
    const result = this.queue.then(async () => {
      await this.catchUp()
      for (let length = this.firstReadBytes; ; length = Math.max(length * 2, this.end - this.start)) {
        const { value, isEnough } = attempt()
        if (isEnough || this.start === 0) return value
        await this.readBack(length)
      }
    })
    this.queue = result.catch(() => {})
    return result
  }

  private async catchUp(): Promise<void> {
    const { size } = statSync(this.path)
    const isIntact = this.entries.length > 0 && size >= this.end && fingerprint(this.path, this.end) === this.endPrint
    if (isIntact && size === this.end) return
    this.threads = {}
    if (!isIntact) {
      this.entries = []
      this.start = this.end = size
      return
    }
    const { entries, end } = await this.read(this.end, size)
    this.entries = this.entries.concat(entries)
    this.setEnd(end)
  }

  private async readBack(length: number): Promise<void> {
    const from = Math.max(0, this.start - length)
    const { entries, end } = await this.read(from, this.start)
    if (entries.length === 0 && from > 0) return
    if (this.entries.length === 0) this.setEnd(end)
    this.entries = entries.concat(this.entries)
    this.start = from === 0 ? 0 : (entries[0]?.start ?? 0)
    this.threads = {}
  }

  private setEnd(end: number): void {
    this.end = end
    this.endPrint = fingerprint(this.path, end)
  }

  /** `from` may fall inside a line, which then does not parse. `end` stops short of a half-written line. */
  private async read(from: number, to: number): Promise<{ entries: Entry[]; end: number }> {
    const [entries, pacer]: [Entry[], Pacer] = [[], new Pacer()]
    let end = from
    for (const line of readLines(this.path, from, to)) {
      // An entry keeps only ASCII fields, and Latin-1 is far quicker to decode. The first line may have a BOM.
      const record = parseRecord(line.bytes.toString(line.start === 0 ? 'utf8' : 'latin1'))
      const entry = record && toEntry(record, line)
      if (entry) entries.push(entry)
      if (record || line.isEnded) end = line.end
      if (pacer.isDue) await pacer.rest()
    }
    return { entries, end }
  }
}
