import { existsSync, type FSWatcher, statSync, watch } from 'node:fs'
import { dirname } from 'node:path'
import { parseRecord, type TranscriptRecord } from './records'
import { readLines } from './transcript-lines'

/** Small enough not to hold up the event loop. */
const BATCH_BYTES = 256 * 1024
/** Catches a lost watch event. */
const POLL_MS = 2000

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
  const stop = Math.min(limit, sizeOf(path))
  if (stop <= start) return batch
  for (const { bytes, end, isEnded } of readLines(path, start, stop)) {
    if (!isEnded) break
    const record = parseRecord(bytes.toString())
    if (record) batch.records.push({ record, end })
    batch.end = end
    if (end - start >= BATCH_BYTES) break
  }
  return batch
}

/** One timer for all tails, so that twenty idle windows wake the process no more often than one. */
const tails = new Set<TranscriptTail>()
let poller: NodeJS.Timeout | undefined

/** Follows a transcript from a byte offset, whole lines only. The file need not exist yet. */
export class TranscriptTail {
  private watcher?: FSWatcher
  private watched?: string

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
      // Until the file exists, the folder in which it will appear is watched.
      if (this.watch(stats ? this.path : nearestFolder(this.path), stats?.ino)) return this.check()
      if (!stats) return false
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

  /** Says whether the watch is new: what happened just before it has to be looked for. */
  private watch(path: string, inode = 0): boolean {
    if (this.watched === `${inode}:${path}`) return false
    this.watched = `${inode}:${path}`
    this.watcher?.close()
    this.watcher = watch(path, { persistent: false }, () => this.check()).on('error', this.onError)
    return true
  }
}

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path))
