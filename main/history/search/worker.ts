// The thread that owns the index. Any failure ends it, and SearchIndex starts another on an empty index.
import { existsSync } from 'node:fs'
import { parentPort, workerData } from 'node:worker_threads'
import type { IndexProgress } from '../../protocol'
import { type Found, Indexer, STEP_BYTES, type Wanted } from './indexer'
import { Store } from './store'

const PROGRESS_INTERVAL_MS = 250
/** A search first works off a backlog this small, so that it finds what was said a moment ago. */
const CATCH_UP_STEPS = 4

export type Request =
  | { type: 'update'; changed: Wanted[]; removed: string[] }
  | { type: 'search'; query: string; limit: number }
  | { type: 'close' }

export interface Answer {
  found: Found[]
  progress: IndexProgress
}

export type Report = { type: 'progress'; progress: IndexProgress } | ({ type: 'found' } & Answer)

const indexPath: string = workerData
const indexer = new Indexer(new Store(indexPath))
const report = (message: Report) => parentPort?.postMessage(message)
let isWorking = false
let reportedAt = Number.NEGATIVE_INFINITY

function work(): void {
  if (!indexer.isIdle) indexer.step()
  isWorking = !indexer.isIdle
  if (isWorking) setImmediate(work)
  if (isWorking && performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return
  reportedAt = performance.now()
  report({ type: 'progress', progress: indexer.progress() })
}

function catchUp(): void {
  if (indexer.isIdle) return
  const { done, total } = indexer.progress()
  if (total - done > CATCH_UP_STEPS * STEP_BYTES) return
  for (let steps = 0; steps < CATCH_UP_STEPS && !indexer.isIdle; steps++) indexer.step()
}

parentPort?.on('message', (request: Request) => {
  // Between steps, so that SQLite is never stopped in the middle of a call.
  if (request.type === 'close') process.exit()
  if (!existsSync(indexPath)) throw new Error('The index was deleted.')
  if (request.type === 'update') {
    indexer.update(request.changed, request.removed)
    if (!isWorking) work()
  } else {
    catchUp()
    const found = indexer.search(request.query, request.limit)
    report({ type: 'found', found, progress: indexer.progress() })
  }
})
