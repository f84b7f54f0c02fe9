import { type FSWatcher, mkdirSync, watch } from 'node:fs'
import { basename } from 'node:path'
import { type HookCall, hookInput } from '../claude/hooks'
import { isRunning, isStillClaude, type LiveSession, listLiveSessions, liveSessionsDir } from '../claude/live-sessions'
import { ProxyError, type WindowStatus } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import type { RunBoard } from '../support/run-board'
import { ChangeSignal } from '../support/signal'
import { DRAW_MS, PermissionQueue } from './permission-queue'

const RESCAN_DELAY_MS = 200
/** A process that is killed leaves its file behind, so while any is listed they are looked at now and then. */
const LIVENESS_MS = 5000
const IDLE_TIMEOUT_MS = 10 * 60_000
const EXIT_TIMEOUT_MS = 15_000

const STATUSES: Record<string, WindowStatus> = { busy: 'thinking', waiting: 'waiting' }

export interface ElsewhereDependencies {
  host: Host
  prompts: PromptRegistry
  runs: RunBoard
  isOurs(session: LiveSession): boolean
}

/** The `claude` sessions that run in other terminals on this machine. */
export class Elsewhere {
  private readonly sessions = new Map<string, { live: LiveSession; permissions: PermissionQueue }>()
  private readonly changed = new ChangeSignal()
  private watcher?: FSWatcher
  private next?: { timer: NodeJS.Timeout; delay: number }

  constructor(private readonly needs: ElsewhereDependencies) {}

  start(): void {
    const { claudeConfigDir, log } = this.needs.host
    try {
      mkdirSync(liveSessionsDir(claudeConfigDir), { recursive: true, mode: 0o700 })
      this.watcher = watch(liveSessionsDir(claudeConfigDir), () => this.scanIn(RESCAN_DELAY_MS)).on('error', () => {})
    } catch (error) {
      log.warn({ err: error }, 'sessions started elsewhere cannot be watched')
    }
    this.scanSafely()
  }

  async hearHook({ event, body, signal }: HookCall): Promise<object | undefined> {
    const input = hookInput.parse(body)
    if (event === 'PermissionRequest' || event === 'SessionStart') this.scan()
    else this.scanIn(RESCAN_DELAY_MS)
    // `claude -p` is not listed, and must not be kept waiting: it has no dialog.
    const session = this.sessions.get(input.session_id)
    return event === 'PermissionRequest' ? session?.permissions.ask(input, signal) : undefined
  }

  /** Waits until the session is idle, then ends its process. Returns its folder. */
  async end(sessionId: string, check: (cwd: string) => void): Promise<string> {
    this.scan()
    const find = () => this.sessions.get(sessionId)?.live
    const first = find()
    if (!first)
      throw new ProxyError(
        'not_found',
        `The session ${sessionId} is not running in another terminal. Resume it instead.`,
      )
    const isIdle = () => !find() || find()?.status === 'idle'
    if (!(await this.changed.until(isIdle, IDLE_TIMEOUT_MS, LIVENESS_MS))) {
      throw new ProxyError(
        'session_busy',
        'The session stayed busy for ten minutes, so it was left alone. Try again when it is idle.',
      )
    }
    check(first.cwd)
    const live = find()
    // On Linux, being listed already proves that.
    if (live && isRunning(live) && (process.platform === 'linux' || isStillClaude(live)))
      process.kill(live.pid, 'SIGTERM')
    if (live && !(await this.changed.until(() => !isRunning(live), EXIT_TIMEOUT_MS, 50))) {
      throw new ProxyError('session_busy', `Process ${live.pid} did not end. Exit it in its own terminal.`)
    }
    this.scan()
    return first.cwd
  }

  close(): void {
    this.watcher?.close()
    for (const { permissions } of this.sessions.values()) permissions.closeAll()
    clearTimeout(this.next?.timer)
  }

  private scanIn(delay: number): void {
    if (this.next && this.next.delay <= delay) return
    clearTimeout(this.next?.timer)
    const timer = setTimeout(() => {
      this.next = undefined
      this.scanSafely()
    }, delay)
    this.next = { timer: timer.unref(), delay }
  }

  private scanSafely(): void {
    try {
      this.scan()
    } catch (error) {
      this.needs.host.log.warn({ err: error }, 'sessions started elsewhere cannot be listed')
    }
  }

  private scan(): void {
    const { host, runs, prompts, isOurs } = this.needs
    const found = listLiveSessions(host.claudeConfigDir).filter((live) => live.entrypoint === 'cli' && !isOurs(live))
    for (const [sessionId, { permissions }] of this.sessions) {
      if (found.some((live) => live.sessionId === sessionId)) continue
      this.sessions.delete(sessionId)
      permissions.closeAll()
      if (runs.get(sessionId)?.origin === 'elsewhere') runs.remove(sessionId)
    }
    for (const live of found) {
      const changed = () => {
        this.publish(live.sessionId)
        this.scanIn(DRAW_MS)
      }
      const permissions =
        this.sessions.get(live.sessionId)?.permissions ??
        new PermissionQueue(prompts, { changed, refresh: () => this.scan() })
      this.sessions.set(live.sessionId, { live, permissions })
      this.scanIn(
        permissions.observe({ isWaiting: live.status === 'waiting', isAttended: true }) ? LIVENESS_MS : DRAW_MS,
      )
      this.publish(live.sessionId)
    }
    this.changed.notify()
  }

  private publish(sessionId: string): void {
    const session = this.sessions.get(sessionId)
    if (!session) return
    const { cwd, pid, name, nameSource, status = '' } = session.live
    const prompt = session.permissions.current
    const title = name && nameSource !== 'derived' ? name : basename(cwd)
    this.needs.runs.put({
      sessionId,
      origin: 'elsewhere',
      cwd,
      pid,
      title,
      prompt,
      status: prompt ? 'waiting' : (STATUSES[status] ?? 'idle'),
    })
  }
}
