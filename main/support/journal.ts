import { appendFileSync, closeSync, existsSync, fdatasyncSync, openSync } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import type { Host } from './host'
import { checkFormat, FORMAT_VERSION, readText, setAside, tryWriting } from './state-file'

export const RETENTION_MS = 7 * 24 * 60 * 60 * 1000
/** The file is rewritten once it has grown by its own size and this much. */
const SLACK_BYTES = 4 * 1024 * 1024

/**
 * A map that survives a crash: each change is one appended line, so its cost does not grow with the map.
 * Entries keep the order in which they were first set, and go after seven days unless `mustKeep` holds them.
 */
export class Journal<T> {
  private readonly entries = new Map<string, { at: number; value: T }>()
  private file?: number
  private bytesUntilRewrite = 0

  constructor(
    private readonly path: string,
    schema: z.ZodType<T>,
    private readonly host: Pick<Host, 'notices'>,
    private readonly mustKeep: (value: T) => boolean = () => false,
  ) {
    if (existsSync(path)) this.load(z.object({ key: z.string(), at: z.number(), value: schema }))
    this.rewrite()
  }

  get(key: string): T | undefined {
    return this.entries.get(key)?.value
  }

  values(): T[] {
    return Array.from(this.entries.values(), (entry) => entry.value)
  }

  /**
   * `durable` waits for the disk, to outlast a power cut as well as a crash, and throws where the disk fails.
   * Otherwise a failing disk is reported and the entry kept in memory, so that Claude can still be stopped.
   */
  set(key: string, value: T, { durable = false } = {}): void {
    const entry = { at: Date.now(), value }
    const line = `${JSON.stringify({ key, ...entry })}\n`
    const failure = tryWriting(this.path, this.host, () => {
      if (this.file === undefined) throw new Error('Claude Proxy is shutting down')
      if (this.bytesUntilRewrite < 0) this.rewrite()
      // Until the line is known to be whole, the file needs rewriting.
      const left = this.bytesUntilRewrite - line.length
      this.bytesUntilRewrite = -1
      appendFileSync(this.file, line)
      if (durable) fdatasyncSync(this.file)
      this.bytesUntilRewrite = left
    })
    if (failure && durable) throw failure
    this.entries.set(key, entry)
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file)
    this.file = undefined
  }

  /** Keeps every line that can be read, even of a damaged file. */
  private load(schema: z.ZodType<{ key: string; at: number; value: T }>): void {
    const [header = '', ...lines] = readText(this.path).split('\n')
    // What follows the last newline is a write that a crash cut short, and that nobody was told of.
    lines.pop()
    const failures: unknown[] = []
    const attempt = (read: () => void) => {
      try {
        read()
      } catch (error) {
        failures.push(error)
      }
    }
    attempt(() => checkFormat(this.path, JSON.parse(header)))
    for (const line of lines) {
      attempt(() => {
        const { key, ...entry } = schema.parse(JSON.parse(line))
        this.entries.set(key, entry)
      })
    }
    if (failures.length > 0) setAside(this.path, failures[0], this.host)
  }

  private rewrite(): void {
    for (const [key, { at, value }] of this.entries) {
      if (at < Date.now() - RETENTION_MS && !this.mustKeep(value)) this.entries.delete(key)
    }
    const lines = [{ version: FORMAT_VERSION }, ...Array.from(this.entries, ([key, entry]) => ({ key, ...entry }))]
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('')
    writeFileAtomic.sync(this.path, text, { mode: 0o600 })
    this.close()
    this.file = openSync(this.path, 'a')
    this.bytesUntilRewrite = text.length + SLACK_BYTES
  }
}
