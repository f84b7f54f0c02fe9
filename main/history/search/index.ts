import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Worker } from 'node:worker_threads'
import { type EventFields, type IndexProgress, messageOf, ProxyError } from '../../protocol'
import type { Host } from '../../support/host'
import { type Catalog, type Session, titleOf } from '../catalog'
import type { Answer, Report, Request } from './worker'

/** Indexing begins this long after the start, and follows writes by this much. A search does not wait for it. */
const DELAY_MS = 2000
/** Failures in a row after which the index waits for a search to try again. */
const MAX_FAILURES = 2
/** The default lets the thread's heap grow by some 40 MB while it reads. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 2 }
const WORKER_PATH = join(dirname(fileURLToPath(import.meta.url)), 'search-worker.cjs')

/** Full-text search over all transcripts. The index is a cache, kept by a worker thread. */
export class SearchIndex {
  private readonly folder: string
  /** The worker answers searches in order. */
  private readonly waiting: { resolve(answer: Answer): void; reject(error: Error): void }[] = []
  private worker?: Worker
  private sessions: Session[] = []
  /** What the worker has been told of, by path. */
  private told = new Map<string, Session>()
  private timer?: NodeJS.Timeout
  private failures = 0
  private isComplete = true
  private isClosed = false

  constructor(
    private readonly host: Host,
    private readonly catalog: Catalog,
  ) {
    this.folder = join(host.stateDir, 'cache', 'search')
    catalog.onActivity(() => this.schedule())
    this.schedule()
  }

  async search(query: string, limit: number): Promise<EventFields<'search_results'>> {
    // A damaged index shows when it is used. The second try is on a new one.
    const { found, progress } = await this.ask(query, limit).catch(() => this.ask(query, limit))
    const hits = found.flatMap(({ path, ...hit }) => {
      const session = this.told.get(path)
      return session ? { sessionId: session.id, cwd: session.info.cwd, title: titleOf(session), ...hit } : []
    })
    return { hits, index: progress }
  }

  async close(): Promise<void> {
    this.isClosed = true
    clearTimeout(this.timer)
    const { worker } = this
    if (worker)
      await new Promise((resolve) => worker.once('exit', resolve).postMessage({ type: 'close' } satisfies Request))
  }

  private async ask(query: string, limit: number): Promise<Answer> {
    this.tell(await this.catalog.list())
    if (this.isClosed) throw new ProxyError('offline', 'Claude Proxy is closing.')
    const { worker } = this
    if (!worker) return { found: [], progress: { complete: true, done: 0, total: 0 } }
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject })
      worker.postMessage({ type: 'search', query, limit } satisfies Request)
    })
  }

  private schedule(): void {
    if (this.isClosed) return
    this.timer ??= setTimeout(async () => {
      this.timer = undefined
      const sessions = await this.catalog.list()
      if (this.failures < MAX_FAILURES) this.tell(sessions)
    }, DELAY_MS).unref()
  }

  private tell(sessions: Session[]): void {
    if (this.isClosed || (this.worker ? sessions === this.sessions : sessions.length === 0)) return
    const before = this.worker ? this.told : new Map<string, Session>()
    this.sessions = sessions
    this.told = new Map(sessions.map((session) => [session.path, session]))
    const changed = sessions.filter((session) => before.get(session.path) !== session)
    this.worker ??= this.start()
    this.worker.postMessage({
      type: 'update',
      changed: changed.map(({ path, size, modifiedAt }) => ({ path, size, modifiedAt })),
      removed: [...before.keys()].filter((path) => !this.told.has(path)),
    } satisfies Request)
  }

  private start(): Worker {
    const worker = new Worker(WORKER_PATH, {
      workerData: join(this.folder, 'index.db'),
      resourceLimits: RESOURCE_LIMITS,
    })
    worker.on('message', (report: Report) => {
      if (report.type === 'found') this.waiting.shift()?.resolve(report)
      else this.announce(report.progress)
    })
    worker.on('error', (error) => worker.once('exit', () => this.discard(error)))
    return worker
  }

  /** The small updates that follow each turn are not worth an event. */
  private announce(progress: IndexProgress): void {
    if (progress.complete) this.failures = 0
    if (!progress.complete || !this.isComplete) this.host.emit({ type: 'index_progress', ...progress })
    this.isComplete = progress.complete
  }

  private discard(err: unknown): void {
    this.host.log.warn({ err }, 'the search index failed and is discarded')
    const failure = new ProxyError('internal', `The search index in ${this.folder} failed: ${messageOf(err)}`)
    this.worker = undefined
    this.failures++
    try {
      rmSync(this.folder, { recursive: true, force: true })
    } catch (error) {
      this.host.log.warn({ err: error }, 'the search index could not be removed')
    }
    for (const { reject } of this.waiting.splice(0)) reject(failure)
    this.schedule()
  }
}
