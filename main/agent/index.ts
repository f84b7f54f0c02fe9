import { type LiveSession, listLiveSessions } from '../claude/live-sessions'
import type { Programs } from '../claude/programs'
import { ProxyError } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import type { RunBoard } from '../support/run-board'
import { ActiveRun } from './active-run'
import type { ClaudeProcess } from './claude-process'
import { type Launch, prepareLaunch } from './launch'
import { ProcessPool } from './process-pool'
import { Shells } from './shells'
import type { TurnListener, TurnRequest, TurnResult } from './turn'

const MAX_RUNS = 16
const TITLE_CHARACTERS = 80

export interface AgentDependencies {
  host: Host
  programs: Programs
  prompts: PromptRegistry
  runs: RunBoard
}

function titleOf({ content }: TurnRequest): string {
  const text = content.find((block) => block.type === 'text')?.text ?? 'An image'
  return text.trim().slice(0, TITLE_CHARACTERS).replace(/\s+/g, ' ')
}

/**
 * Turns run by the Agent SDK, one at a time in a session. `start` and `resume` reject only before their first event;
 * a later failure is the result's `error`.
 */
export class AgentRuns {
  readonly shells: Shells
  private readonly pool: ProcessPool
  private readonly active = new Map<string, { run: ActiveRun; finished: Promise<unknown> }>()

  constructor(private readonly dependencies: AgentDependencies) {
    this.pool = new ProcessPool(dependencies.host.claudeConfigDir)
    this.shells = new Shells(dependencies.programs)
  }

  async start(request: TurnRequest, emit: TurnListener): Promise<TurnResult> {
    const launch = await this.prepare(request)
    const { sessionId, start } = this.pool.offerNew(launch)
    const result = await this.run({ sessionId, title: titleOf(request), request, emit }, async () => ({
      launch,
      process: await start(),
    }))
    // After the answer is on its way: starting a process takes some milliseconds of ours.
    if (!result.error) setImmediate(() => this.pool.warmUp(launch))
    return result
  }

  async resume(
    { id, title, path }: { id: string; title: string; path: string },
    request: TurnRequest,
    emit: TurnListener,
  ): Promise<TurnResult> {
    this.checkIdle(id)
    const other = this.otherClaudeIn(id)
    if (other) {
      const remedy = 'Two writers would fork it: end that one first.'
      throw new ProxyError('session_busy', `This session is open in another Claude (process ${other.pid}). ${remedy}`)
    }
    return this.run({ sessionId: id, title, request, emit }, async () => {
      const launch = await this.prepare(request)
      return { launch, process: await this.pool.resume(id, path, launch) }
    })
  }

  isRunning(sessionId: string): boolean {
    return this.active.has(sessionId)
  }

  checkIdle(sessionId: string): void {
    if (!this.isRunning(sessionId)) return
    throw new ProxyError('session_busy', 'An API run is at work in this session. Wait for it to end, or abort it.')
  }

  /** Whether this `claude` process is one of ours: running, kept open or warm. */
  ownsProcess(pid: number): boolean {
    return this.pool.owns(pid)
  }

  /** The `claude` that has this session open, unless it is one of our SDK processes. */
  otherClaudeIn(id: string): LiveSession | undefined {
    return listLiveSessions(this.dependencies.host.claudeConfigDir).find(
      ({ sessionId, pid }) => sessionId === id && !this.ownsProcess(pid),
    )
  }

  /** Ends any process of ours that holds the session. Throws `session_busy` during a run, unless told to abort it. */
  async release(sessionId: string, { abort = false } = {}): Promise<void> {
    if (!abort) this.checkIdle(sessionId)
    const active = this.active.get(sessionId)
    active?.run.abort()
    await (active?.finished ?? this.pool.end(sessionId))
  }

  async abortAll(): Promise<void> {
    await Promise.all([...this.active.keys()].map((sessionId) => this.release(sessionId, { abort: true })))
  }

  async close(): Promise<void> {
    this.shells.close()
    await Promise.all([this.abortAll(), this.pool.close()])
  }

  private prepare(request: TurnRequest): Promise<Launch> {
    return prepareLaunch(request, this.dependencies.programs, this.dependencies.host.claudeConfigDir)
  }

  /** Takes the session before anything is awaited, so that of two requests at once only one gets it. */
  private run(
    turn: { sessionId: string; title: string; request: TurnRequest; emit: TurnListener },
    acquire: () => Promise<{ launch: Launch; process: ClaudeProcess }>,
  ): Promise<TurnResult> {
    if (this.active.size >= MAX_RUNS) {
      throw new ProxyError('too_many', `${MAX_RUNS} runs are at work, which is the limit. Wait for one to end.`)
    }
    const run = new ActiveRun({ ...this.dependencies, ...turn })
    const finished = acquire()
      .then(async ({ launch, process }) => {
        const { result, isReusable } = await run.execute(process)
        if (isReusable) this.pool.keepOpen(process, launch)
        return result
      })
      .finally(() => this.active.delete(turn.sessionId))
    this.active.set(turn.sessionId, { run, finished: finished.catch(() => {}) })
    return finished
  }
}
