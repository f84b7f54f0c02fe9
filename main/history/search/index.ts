import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Worker } from 'node:worker_threads'
import { type EventFields, type IndexProgress, messageOf, ProxyError } from '../../protocol'
import type { Host } from '../../support/host'
import type { Catalog, Session } from '../catalog'
import type { Report, Request } from './worker'

/** Indexing begins this long after the start, and follows writes by this much. A search does not wait for it. */
const DELAY_MS = 2000
/** Failures in a row after which the index waits for a search to try again. */
const MAX_FAILURES = 2
/** The default lets the thread's heap grow by some 40 MB while it reads. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 2 }
const WORKER_PATH = join(dirname(fileURLToPath(import.meta.url)), 'search-worker.cjs')

type Answer = Extract<Report, { type: 'found' }>

/** Full-text search over all transcripts. The index is a cache, kept by a worker thread. */
export class SearchIndex {
  private readonly folder: string
  private readonly searches = new Map<number, { request: Request; settle(answer: Answer | Error): void }>()
  private worker?: Worker
  private sessions: Session[] = []
  /** What the worker has been told of, by path. */
  private told = new Map<string, Session>()
  private timer?: NodeJS.Timeout
  private nextId = 0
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
    const sessions = await this.catalog.list()
    this.tell(sessions)
    if (!this.worker) return { hits: [], index: { complete: sessions.length === 0, done: 0, total: 0 } }
    const request = { type: 'search', id: this.nextId++, query, limit } as const
    const answer = await new Promise<Answer | Error>((settle) => {
      this.searches.set(request.id, { request, settle })
      this.worker?.postMessage(request)
    })
    this.searches.delete(request.id)
    if (answer instanceof Error) throw answer
    const hits = answer.found.flatMap(({ path, ...found }) => {
      const session = this.told.get(path)
      return session ? { sessionId: session.id, cwd: session.info.cwd, title: session.info.title, ...found } : []
    })
    return { hits, index: answer.progress }
  }

  async close(): Promise<void> {
    this.isClosed = true
    clearTimeout(this.timer)
    for (const { settle } of this.searches.values()) settle(new ProxyError('offline', 'Claude Proxy is closing.'))
    await this.worker?.terminate()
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
      if (report.type === 'found') this.searches.get(report.id)?.settle(report)
      else this.announce(report.progress)
    })
    worker.on('error', (error) => worker.once('exit', () => this.rebuild(error)))
    return worker
  }

  /** The small updates that follow each turn are not worth an event. */
  private announce(progress: IndexProgress): void {
    if (progress.complete) this.failures = 0
    if (!progress.complete || !this.isComplete) this.host.emit({ type: 'index_progress', ...progress })
    this.isComplete = progress.complete
  }

  private rebuild(err: unknown): void {
    if (this.isClosed) return
    this.host.log.warn({ err }, 'the search index failed and is discarded')
    this.worker = undefined
    let cause = err
    try {
      rmSync(this.folder, { recursive: true, force: true })
      if (++this.failures < MAX_FAILURES) this.tell(this.sessions)
    } catch (error) {
      cause = error
    }
    const failure = new ProxyError('internal', `The search index in ${this.folder} failed: ${messageOf(cause)}`)
    this.askAgain(failure)
  }

  private askAgain(failure: Error): void {
    for (const { request, settle } of this.searches.values()) {
      if (this.worker) this.worker.postMessage(request)
      else settle(failure)
    }
  }
}
