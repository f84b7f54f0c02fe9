import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import type { Core } from '../core'
import type { Cursors } from '../core/message-feed'
import { StateFile, tryWriting } from '../support/state-file'

const SAVE_DELAY_MS = 500

const backends = z.record(z.string(), z.object({ firstSeenAt: z.number(), cursors: z.record(z.string(), z.string()) }))

/** How far each backend is known to have read each window, for backends that keep no cursors of their own. */
export class ReadPositions {
  private readonly file: StateFile<z.infer<typeof backends>>
  private readonly backends: z.infer<typeof backends>
  private timer?: NodeJS.Timeout

  constructor(private readonly core: Core) {
    this.file = new StateFile(join(core.host.stateDir, 'cursors.json'), backends, core.host)
    this.backends = this.file.read() ?? {}
  }

  /** Where each window resumes. Windows that closed before this backend was first set are not its business. */
  of(serverUrl: string): Cursors {
    const { firstSeenAt, cursors } = this.entry(serverUrl)
    const logs = this.core.windows.logs().filter(({ closedAt }) => !closedAt || closedAt > firstSeenAt)
    return Object.fromEntries(logs.map(({ windowId }) => [windowId, cursors[windowId] ?? '']))
  }

  advance(serverUrl: string, cursors: Cursors): void {
    this.entry(serverUrl).cursors = { ...this.of(serverUrl), ...cursors }
    this.saveSoon()
  }

  flush(): void {
    if (!this.timer) return
    clearTimeout(this.timer)
    this.timer = undefined
    tryWriting(this.file.path, this.core.host, () => this.file.write(this.backends))
  }

  private entry(serverUrl: string) {
    // The address may hold a secret.
    const key = createHash('sha256').update(serverUrl).digest('hex').slice(0, 16)
    if (!this.backends[key]) this.saveSoon()
    this.backends[key] ??= { firstSeenAt: Date.now(), cursors: {} }
    return this.backends[key]
  }

  private saveSoon(): void {
    this.timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS)
  }
}
