import { rmSync } from 'node:fs'
import { Mutex } from 'async-mutex'
import { type HookCall, windowDir } from '../claude/hooks'
import { isRunning, type LiveSession, listLiveSessions } from '../claude/live-sessions'
import type { Programs } from '../claude/programs'
import { plainLines } from '../claude/screen'
import { type Event, type EventFields, messageOf, ProxyError, type WindowInfo } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import { ChangeSignal } from '../support/signal'
import { type PaneState, TmuxSession } from '../tmux/session'
import { launch, planRevival, planWindow, resumedBy, type Start, type WindowRequest } from './launcher'
import { hasMessage, messageEvent, readAfter } from './message-log'
import { Outbox } from './outbox'
import { importSessionMap, recoverRecord } from './recovery'
import { type WindowRecord, WindowStore } from './store'
import { Window } from './window'

/** SIGHUP and SIGTERM, as a signal or as an exit code: the machine is shutting down, and the user did not exit. */
const isShutdown = ({ code, signal = '' }: NonNullable<PaneState['exit']>) =>
  code === 129 || code === 143 || /^(1|15|hup|term)$/i.test(signal)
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
  readonly outbox: Outbox
  readonly tmux: TmuxSession
  private readonly store: WindowStore
  private readonly byId = new Map<string, Window>()
  /** Panes are opened, closed and listed one at a time. */
  private readonly topology = new Mutex()
  private isReconcileDue = false
  private isClosed = false

  constructor(private readonly needs: WindowsDependencies) {
    const { host, programs, tmuxSession } = needs
    this.store = new WindowStore(host)
    this.outbox = new Outbox(host)
    const locate = async () => ({ tmux: await programs.find('tmux'), env: await programs.environment() })
    this.tmux = new TmuxSession({ name: tmuxSession, locate })
  }

  /** Finds the windows again. With `deliver` off, queued messages stay queued. */
  async restore({ deliver = true } = {}): Promise<void> {
    const { host } = this.needs
    await this.topology.runExclusive(async () => {
      this.tmux.onChange(() => this.reconcileSoon())
      const panes = (await this.tmux.list()) ?? []
      const imported = this.store.isNew ? await importSessionMap(host, this.tmux, panes) : []
      for (const record of imported) this.store.records.set(record.windowId, record)
      for (const state of panes.filter(({ stamp }) => stamp && !this.store.records.has(stamp))) {
        const record = recoverRecord(host, state)
        if (record) this.store.records.set(record.windowId, record)
      }
      for (const record of this.store.records.values()) {
        if (record.closedAt) continue
        const window = this.add(record)
        const found = panes.find(({ stamp }) => stamp === window.id)
        if (found || record.wasRunning) window.catchUp()
        if (found) await window.attach(found.pane).refresh()
        else this.stop(window)
      }
      this.store.save()
      await this.reconcile()
    })
    if (deliver) for (const window of this.byId.values()) window.courier.start()
  }

  list(): WindowInfo[] {
    return Array.from(this.byId.values(), (window) => window.describe())
  }

  get(windowId: string): Window {
    const window = this.byId.get(windowId)
    if (window) return window
    const why = this.store.records.has(windowId) ? 'has been closed' : 'does not exist'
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
    return [...this.byId.values()].some(
      (window) => window.running && (window.running.pid === pid || window.sessionId === sessionId),
    )
  }

  /** Every window that has messages to replay, closed ones too. */
  logs(): Pick<WindowRecord, 'windowId' | 'closedAt'>[] {
    return [...this.store.records.values()]
  }

  /** The next few messages after a cursor; undefined once there are no more. */
  messagesAfter(windowId: string, cursor: string): { events: Event<'message'>[]; cursor: string } | undefined {
    const record = this.store.records.get(windowId)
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
      const existing = [...this.byId.values()].find(
        (window) =>
          window.sessionId === resumed || (request.id !== undefined && window.record.createdBy === request.id),
      )
      if (existing) {
        existing.record.chatId = request.chatId ?? existing.record.chatId
        this.store.save()
        if (!existing.running) await this.restart(existing)
        return existing.describe()
      }
      const { record, start } = await planWindow(request, this.needs.host)
      const window = this.add(record)
      try {
        await this.start(window, start)
      } catch (error) {
        this.remove(window)
        this.store.records.delete(window.id)
        this.store.save()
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
      this.remove(window)
    })
    return { windowId, reason: 'killed' }
  }

  async rename(windowId: string, name: string): Promise<void> {
    const window = this.get(windowId)
    window.record.name = name
    this.store.save()
    this.needs.host.emit({ type: 'window_renamed', windowId, name })
    await window.running?.claude.pane.rename(name)
  }

  async hearHook(call: HookCall): Promise<object | undefined> {
    const window = this.byId.get(call.target)
    if (window?.isLaunching) await this.topology.waitForUnlock()
    return window?.hearHook(call)
  }

  /** Claude keeps running. */
  async close(): Promise<void> {
    await this.topology.waitForUnlock()
    this.isClosed = true
    for (const window of this.byId.values()) window.courier.pause()
    for (const window of this.byId.values()) window.detach()
    this.tmux.close()
    this.store.flush()
    this.outbox.close()
  }

  private add(record: WindowRecord): Window {
    const { host, prompts } = this.needs
    const window = new Window(record, { host, prompts, store: this.store, outbox: this.outbox })
    this.byId.set(window.id, window)
    this.store.records.set(window.id, record)
    return window
  }

  private async restart(window: Window): Promise<void> {
    // A tmux server that hung may have come back, with Claude still in it.
    const found = (await this.tmux.list())?.find(({ stamp, exit }) => stamp === window.id && !exit)
    if (found) window.reattach(found.pane)
    else await this.start(window, planRevival(window.record))
  }

  private async start(window: Window, start: Start): Promise<void> {
    const { record, sessionId } = window
    window.isLaunching = true
    try {
      await this.needs.releaseSession(sessionId)
      const other = listLiveSessions(record.configDir).find((live) => live.sessionId === sessionId)
      if (other) {
        const remedy = 'Exit it there, or take it over with take_over_session.'
        throw new ProxyError('session_busy', `The session is open in another claude (process ${other.pid}). ${remedy}`)
      }
      window.followFromEnd()
      window.sessions.isResuming = start.args.some((arg) => arg.startsWith('--resume='))
      Object.assign(record, { pid: undefined, wasRunning: true })
      this.store.save()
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

  private stop(window: Window): void {
    window.detach()
    window.courier.claudeStopped()
    window.record.wasRunning = false
    this.store.saveLater()
    window.publish()
  }

  private remove(window: Window): void {
    window.courier.pause()
    window.detach()
    window.courier.failAll('The window closed before Claude read this message.')
    window.withdrawPrompt()
    this.byId.delete(window.id)
    window.record.closedAt = Date.now()
    this.store.save()
    rmSync(windowDir(this.needs.host.stateDir, window.id), { recursive: true, force: true })
  }

  private reconcileSoon(): void {
    if (this.isReconcileDue || this.isClosed) return
    this.isReconcileDue = true
    this.topology
      .runExclusive(() => {
        this.isReconcileDue = false
        return this.isClosed ? undefined : this.reconcile()
      })
      .catch((error) => this.needs.host.log.error({ err: error }, 'the panes could not be listed'))
  }

  /** Brings the windows in line with what tmux has. */
  private async reconcile(): Promise<void> {
    const { host } = this.needs
    const running = [...this.byId.values()].filter((window) => window.running)
    if (running.length === 0) return
    const panes = await this.tmux.list()
    for (const window of running) {
      const found = panes?.find(({ stamp }) => stamp === window.id)
      const pane = window.running?.claude.pane
      // Someone may have attached.
      if (window.running?.hasPrompt) window.running.refreshSoon()
      if (found?.exit) await this.bury(window, found)
      else if (found && found.pane !== pane) {
        // Our connection was dropped (`tmux attach -d` does that), and the pane is still there.
        window.reattach(found.pane)
      } else if (!found && panes && pane?.connection.isOpen) {
        this.remove(window)
        host.emit({ type: 'window_closed', windowId: window.id, reason: 'killed' })
      } else if (!found) {
        this.stop(window)
        const message = `tmux has ended, and the window ${window.record.name} with it. Revive it, or send it a message.`
        host.emit({ type: 'error', code: 'tmux_failed', message, windowId: window.id })
      }
    }
  }

  private async bury(window: Window, { pane, exit }: PaneState): Promise<void> {
    const capture = await pane.capture({ history: 100 }).catch(() => undefined)
    await pane.kill()
    if (exit && isShutdown(exit)) return this.stop(window)
    const lines = plainLines(capture?.lines ?? []).filter((line) => !line.startsWith('Pane is dead'))
    this.remove(window)
    const screen = lines
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim()
    this.needs.host.emit({ type: 'window_closed', windowId: window.id, reason: 'exited', exitCode: exit?.code, screen })
  }
}
