import { Mutex } from 'async-mutex'
import type { HookCall } from '../claude/hooks'
import { findLiveSession, isRunning, type LiveSession } from '../claude/live-sessions'
import type { Programs } from '../claude/programs'
import { type Event, type EventFields, messageOf, ProxyError, type WindowInfo } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import { ChangeSignal } from '../support/signal'
import { TmuxSession } from '../tmux/session'
import { launch, planRevival, planWindow, resumedBy, type Start, type WindowRequest } from './launcher'
import { hasMessage, messageEvent, readAfter } from './message-log'
import type { Outbox } from './outbox'
import { reconcile } from './reconcile'
import { restoreWindows } from './recovery'
import { Roster } from './roster'
import type { WindowRecord } from './store'
import type { Window } from './window'

/** A killed Claude gets this long to finish its transcript. */
const EXIT_TIMEOUT_MS = 3000

export interface WindowsDependencies {
  host: Host
  programs: Programs
  prompts: PromptRegistry
  tmuxSession: string
  /** Makes sure that no Agent SDK process of ours holds the session. */
  releaseSession(sessionId: string): Promise<void>
}

/** The windows, and the tmux session that holds them. */
export class Windows {
  readonly tmux: TmuxSession
  private readonly roster: Roster
  /** Panes are opened, closed and listed one at a time. */
  private readonly topology = new Mutex()
  private isReconcileDue = false
  private isClosed = false

  constructor(private readonly needs: WindowsDependencies) {
    const { host, programs, prompts, tmuxSession } = needs
    this.roster = new Roster(host, prompts)
    const locate = async () => ({ tmux: await programs.find('tmux'), env: await programs.environment() })
    this.tmux = new TmuxSession({ name: tmuxSession, locate })
  }

  get outbox(): Outbox {
    return this.roster.outbox
  }

  /** Finds the windows again. For a brief core, queued messages stay queued. */
  async restore(isBrief = false): Promise<void> {
    this.tmux.onChange(() => this.reconcileSoon())
    await this.topology.runExclusive(async () => {
      await restoreWindows(this.roster, this.tmux, isBrief)
      await reconcile(this.roster, this.tmux)
    })
    if (!isBrief) for (const window of this.roster.all()) window.courier.start()
  }

  list(): WindowInfo[] {
    return this.roster.all().map((window) => window.describe())
  }

  get(windowId: string): Window {
    const window = this.roster.find(windowId)
    if (window) return window
    const why = this.roster.store.records.has(windowId) ? 'has been closed' : 'does not exist'
    throw new ProxyError('unknown_window', `The window ${windowId} ${why}. sync_state lists the open ones.`)
  }

  describe(windowId: string): WindowInfo {
    return this.get(windowId).describe()
  }

  /** The window in which this session is live. A stopped window does not count. */
  withSession(sessionId: string): WindowInfo | undefined {
    return this.list().find((window) => window.sessionId === sessionId && window.status !== 'stopped')
  }

  owns({ pid, sessionId }: LiveSession): boolean {
    return this.roster
      .all()
      .some((window) => window.running && (window.running.pid === pid || window.sessionId === sessionId))
  }

  /** Every window that has messages to replay, closed ones too. */
  logs(): Pick<WindowRecord, 'windowId' | 'closedAt'>[] {
    return [...this.roster.store.records.values()]
  }

  /** The next few messages after a cursor; undefined once there are no more. */
  messagesAfter(windowId: string, cursor: string): { events: Event<'message'>[]; cursor: string } | undefined {
    const record = this.roster.store.records.get(windowId)
    const batch = record && readAfter(record, cursor)
    if (!batch) return undefined
    const events = batch.entries
      .filter(hasMessage)
      .map((entry) => messageEvent(windowId, entry, this.outbox.deliveryIdOf(entry.message.id)))
    return { events, cursor: batch.cursor }
  }

  create(request: WindowRequest): Promise<WindowInfo> {
    return this.topology.runExclusive(async () => {
      const resumed = resumedBy(request)
      const existing = this.roster
        .all()
        .find(
          (window) =>
            window.sessionId === resumed || (request.id !== undefined && window.record.createdBy === request.id),
        )
      if (existing) {
        existing.record.chatId = request.chatId ?? existing.record.chatId
        this.roster.store.save()
        if (!existing.running) await this.restart(existing)
        return existing.describe()
      }
      const { record, start } = await planWindow(request, this.needs.host)
      record.name = request.name ?? this.roster.freeName(request.worktree ?? record.name)
      const window = this.roster.add(record)
      try {
        await this.start(window, start)
      } catch (error) {
        this.roster.remove(window)
        this.roster.store.records.delete(window.id)
        this.roster.store.save()
        throw error
      }
      window.courier.start()
      return window.describe()
    })
  }

  revive(windowId: string): Promise<void> {
    return this.topology.runExclusive(async () => {
      const window = this.get(windowId)
      if (window.running) return
      await this.restart(window).catch((error) => {
        window.courier.failAll(`The window could not be revived. ${messageOf(error)}`)
        throw error
      })
    })
  }

  async kill(windowId: string): Promise<EventFields<'window_closed'>> {
    await this.topology.runExclusive(async () => {
      const window = this.get(windowId)
      const { running } = window
      await running?.claude.pane.kill()
      if (running) await new ChangeSignal().until(() => !isRunning({ pid: running.pid }), EXIT_TIMEOUT_MS, 10)
      this.roster.remove(window)
    })
    return { windowId, reason: 'killed' }
  }

  async rename(windowId: string, name: string): Promise<void> {
    const window = this.get(windowId)
    window.record.name = name
    this.roster.store.save()
    this.needs.host.emit({ type: 'window_renamed', windowId, name })
    await window.running?.claude.pane.rename(name)
  }

  async hearHook(call: HookCall): Promise<object | undefined> {
    const window = this.roster.find(call.target)
    if (window?.isLaunching) await this.topology.waitForUnlock()
    return window?.hearHook(call)
  }

  /** Claude keeps running. */
  async close(): Promise<void> {
    await this.topology.waitForUnlock()
    this.isClosed = true
    this.roster.close()
    this.tmux.close()
  }

  private async restart(window: Window): Promise<void> {
    // A tmux server that hung may have come back, with Claude still in it.
    const found = (await this.tmux.list())?.find(({ stamp, exit }) => stamp === window.id && !exit)
    if (found) return void window.reattach(found.pane)
    // Its last Claude may still be on its way out.
    await new ChangeSignal().until(
      () => !findLiveSession(window.record.configDir, window.sessionId),
      EXIT_TIMEOUT_MS,
      50,
    )
    await this.start(window, planRevival(window.record))
  }

  private async start(window: Window, start: Start): Promise<void> {
    const { record, sessionId } = window
    window.isLaunching = true
    try {
      await this.needs.releaseSession(sessionId)
      const other = findLiveSession(record.configDir, sessionId)
      if (other) {
        const remedy = 'Exit it there, or take it over with take_over_session.'
        throw new ProxyError('session_busy', `The session is open in another claude (process ${other.pid}). ${remedy}`)
      }
      window.followFromEnd()
      window.sessions.isResuming = start.args.some((arg) => arg.startsWith('--resume='))
      Object.assign(record, { pid: undefined, wasRunning: true })
      this.roster.store.save()
      window.attach(await launch(record, start, { ...this.needs, tmux: this.tmux }))
    } catch (error) {
      window.detach()
      throw error
    } finally {
      window.isLaunching = false
    }
    // After the answer, so that a client hears of a window before it hears of its status.
    setImmediate(() => window.publish())
  }

  private reconcileSoon(): void {
    if (this.isReconcileDue || this.isClosed) return
    this.isReconcileDue = true
    this.topology
      .runExclusive(() => {
        this.isReconcileDue = false
        return this.isClosed ? undefined : reconcile(this.roster, this.tmux)
      })
      .catch((error) => this.needs.host.log.error({ err: error }, 'the panes could not be listed'))
  }
}
