import { parseRecord, stringOf } from '../../claude/records'
import { fingerprint, readLines, readSpan } from '../../claude/transcript-lines'
import type { IndexProgress } from '../../protocol'
import type { Addition, FileState, Store } from './store'
import { indexable, parseQuery, searchableText, snippetOf } from './text'

/** Transcript bytes in one transaction. A search waits for the one under way. */
export const STEP_BYTES = 2 * 1024 * 1024

/** Most bytes are tool output, which is not indexed. Inside a string these quotes would be escaped. */
const TOOL_OUTPUT = Buffer.from('"toolUseResult":')

export interface Wanted {
  path: string
  size: number
  modifiedAt: number
}

export interface Found {
  path: string
  messageId: string
  snippet: string
}

const stampOf = ({ size, modifiedAt }: Wanted) => `${size} ${modifiedAt}`
const isFileError = (error: unknown) => error instanceof Error && 'syscall' in error

/** Brings the store up to the transcripts, a step at a time. */
export class Indexer {
  private readonly indexed: Map<string, FileState>
  private readonly wanted = new Map<string, Wanted>()
  /** In the order in which they were named. One that is no longer wanted is removed. */
  private readonly pending: Set<string>

  constructor(private readonly store: Store) {
    this.indexed = store.files()
    this.pending = new Set(this.indexed.keys())
  }

  get isIdle(): boolean {
    return this.pending.size === 0
  }

  update(changed: Wanted[], removed: string[]): void {
    for (const path of removed) {
      this.wanted.delete(path)
      this.pending.add(path)
    }
    for (const file of changed) {
      this.wanted.set(file.path, file)
      if (this.indexed.get(file.path)?.stamp === stampOf(file)) this.pending.delete(file.path)
      else this.pending.add(file.path)
    }
  }

  progress(): IndexProgress {
    let [total, left] = [0, 0]
    for (const { size } of this.wanted.values()) total += size
    for (const path of this.pending) {
      left += Math.max(0, (this.wanted.get(path)?.size ?? 0) - (this.indexed.get(path)?.offset ?? 0))
    }
    return { complete: this.isIdle, done: total - left, total }
  }

  step(): void {
    let budget = STEP_BYTES
    this.store.transaction(() => {
      for (const path of this.pending) {
        const file = this.wanted.get(path)
        budget -= file ? this.advance(file, budget) : this.drop(path)
        if (budget <= 0) break
      }
    })
  }

  /** Whole words first, and within each kind the newest first. A message that a fork copied is given once. */
  search(typed: string, limit: number): Found[] {
    const query = parseQuery(typed)
    const [seen, found] = [new Set<number>(), new Map<string, Found>()]
    for (const expression of query.expressions) {
      for (let asked = limit, isExhausted = false; !isExhausted; asked *= 4) {
        const matches = this.store.match(expression, asked)
        isExhausted = matches.length < asked
        for (const match of matches.filter(({ id }) => !seen.has(id))) {
          seen.add(match.id)
          const record = this.unlessUnreadable(() => parseRecord(readSpan(match.path, match).toString()))
          const [messageId, text] = [stringOf(record?.uuid), record && searchableText(record)]
          if (!text || found.has(messageId)) continue
          found.set(messageId, { path: match.path, messageId, snippet: snippetOf(text, query) })
          if (found.size === limit) return [...found.values()]
        }
      }
    }
    return [...found.values()]
  }

  /** Both return the bytes that they dealt with. */
  private drop(path: string): number {
    const size = this.indexed.get(path)?.offset ?? 0
    this.store.remove(path)
    this.indexed.delete(path)
    this.pending.delete(path)
    return size
  }

  private advance(file: Wanted, budget: number): number {
    const { path } = file
    const read = this.unlessUnreadable(() => this.readOn(file, budget))
    if (!read) return this.drop(path)
    if (read.from === 0 && this.indexed.has(path)) this.store.remove(path)
    this.store.add(path, read.state, read.additions)
    this.indexed.set(path, read.state)
    if (read.state.stamp) this.pending.delete(path)
    return read.state.offset - read.from
  }

  private readOn(file: Wanted, budget: number) {
    const { path, size, modifiedAt } = file
    const known = this.indexed.get(path)
    const from = known && fingerprint(path, known.offset) === known.fingerprint ? known.offset : 0
    const additions: Addition[] = []
    let offset = from
    let stamp: string | undefined = stampOf(file)
    for (const { start, end, bytes, isEnded } of readLines(path, from, size)) {
      if (start - from >= budget) {
        stamp = undefined
        break
      }
      const record = bytes.includes(TOOL_OUTPUT) ? undefined : parseRecord(bytes.toString())
      const text = record && searchableText(record)
      if (text)
        additions.push({
          start,
          end,
          time: Date.parse(stringOf(record.timestamp)) || modifiedAt,
          text: indexable(text),
        })
      if (record || isEnded) offset = end
    }
    return { from, additions, state: { offset, fingerprint: fingerprint(path, offset), stamp } }
  }

  /** A transcript can vanish at any moment. */
  private unlessUnreadable<T>(read: () => T): T | undefined {
    try {
      return read()
    } catch (error) {
      if (isFileError(error)) return undefined
      throw error
    }
  }
}
