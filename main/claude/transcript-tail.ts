import { closeSync, type FSWatcher, fstatSync, openSync, readSync, statSync, watch } from 'node:fs'
import { parseRecord, type TranscriptRecord } from './records'

/** One read; small enough not to hold up the event loop. A longer line gets a longer read. */
const CHUNK_BYTES = 256 * 1024
/** A longer line is skipped, to bound memory. */
const MAX_LINE_BYTES = 128 * 1024 * 1024
/** Catches a lost watch event, and a file that did not exist yet. */
const POLL_MS = 2000
const NEWLINE = 0x0a

export interface Batch {
  /** `end` is the byte offset after the record's line. */
  records: { record: TranscriptRecord; end: number }[]
  /** Where the next read starts: always just past a newline. */
  end: number
}

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0

/** Reads some whole lines from `start`. A half-written last line is left for later. */
export function readBatch(path: string, start: number, limit = Number.POSITIVE_INFINITY): Batch {
  const batch: Batch = { records: [], end: start }
  if (sizeOf(path) <= start) return batch
  const file = openSync(path, 'r')
  try {
    const stop = Math.min(limit, fstatSync(file).size)
    let chunks: Buffer[] = []
    for (let position = start; position < stop && batch.end === start; ) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, stop - position))
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position))
      if (chunk.length === 0) break
      let from = 0
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, from)) {
        const tail = chunk.subarray(from, at)
        const record = parseRecord((chunks.length > 0 ? Buffer.concat([...chunks, tail]) : tail).toString())
        chunks = []
        from = at + 1
        batch.end = position + from
        if (record) batch.records.push({ record, end: batch.end })
      }
      position += chunk.length
      chunks = position - start > MAX_LINE_BYTES ? [] : [...chunks, chunk]
    }
    return batch
  } finally {
    closeSync(file)
  }
}

/** One timer for all tails, so that twenty idle windows wake the process no more often than one. */
const tails = new Set<TranscriptTail>()
let poller: NodeJS.Timeout | undefined

/** Follows a transcript from a byte offset, whole lines only. The file need not exist yet. */
export class TranscriptTail {
  private watcher?: FSWatcher
  private inode?: number

  constructor(
    readonly path: string,
    public offset: number,
    private readonly onBatch: (batch: Batch) => void,
    private readonly onError: (error: unknown) => void,
  ) {
    tails.add(this)
    poller ??= setInterval(() => {
      for (const tail of tails) tail.check()
    }, POLL_MS).unref()
    setImmediate(() => this.check())
  }

  /** Reads what is new. Says whether there was anything; the rest of a large backlog follows by itself. */
  check(): boolean {
    if (!tails.has(this)) return false
    try {
      const stats = statSync(this.path, { throwIfNoEntry: false })
      if (!stats) return false
      if (stats.ino !== this.inode) this.watch(stats.ino)
      // The CLI can rewrite a transcript shorter; what it appends after that is new.
      this.offset = Math.min(this.offset, stats.size)
      if (stats.size === this.offset) return false
      const batch = readBatch(this.path, this.offset)
      if (batch.end === this.offset) return false
      this.offset = batch.end
      this.onBatch(batch)
      if (batch.end < sizeOf(this.path)) setImmediate(() => this.check())
      return true
    } catch (error) {
      this.onError(error)
      return false
    }
  }

  close(): void {
    this.watcher?.close()
    tails.delete(this)
    if (tails.size > 0) return
    clearInterval(poller)
    poller = undefined
  }

  private watch(inode: number): void {
    this.inode = inode
    this.watcher?.close()
    this.watcher = watch(this.path, { persistent: false }, () => this.check()).on('error', this.onError)
  }
}
