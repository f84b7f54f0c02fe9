import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { type HookCall, hookInput, STATUS_LINE } from '../claude/hooks'
import { type LiveSession, readLiveSession } from '../claude/live-sessions'
import { textOf } from '../claude/records'
import type { Screen } from '../claude/screen'
import { fromFooter, fromStatusJson, UNKNOWN_STATUS_LINE } from '../claude/status-line'
import { sizeOf } from '../claude/transcript-tail'
import { type Prompt, ProxyError, type StatusLine, type WindowInfo } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import type { Pane } from '../tmux/pane'
import { Courier } from './courier'
import { type Entry, hasMessage, headCursor, MessageLog, messageEvent } from './message-log'
import type { Outbox } from './outbox'
import { ReplyStream } from './reply-stream'
import { RunningClaude } from './running-claude'
import { SessionTracker } from './session-tracker'
import { currentSegment, type WindowRecord, type WindowStore } from './store'

/** An idle Claude has read all that it holds, and written it down, well within this time. */
const UNREAD_TIMEOUT_MS = 10_000

export interface WindowDependencies {
  host: Host
  prompts: PromptRegistry
  store: WindowStore
  outbox: Outbox
}

/** One chat: it outlives its Claude processes and its sessions, and tells clients of each change once. */
export class Window {
  readonly courier: Courier
  readonly sessions: SessionTracker
  running?: RunningClaude
  /** Claude is being launched. */
  isLaunching = false
  private readonly log: MessageLog
  private readonly replies = new ReplyStream()
  private told: { status?: object; prompt?: Prompt } = {}
  private hasStatusJson = false
  private idleTimer?: NodeJS.Timeout

  constructor(
    readonly record: WindowRecord,
    private readonly needs: WindowDependencies,
  ) {
    const { host, outbox, store } = needs
    const onError = (error: unknown) =>
      host.log.error({ err: error, windowId: this.id }, 'the transcript cannot be read')
    this.log = new MessageLog(record, (entries) => this.hearEntries(entries), onError)
    this.courier = new Courier({ host, outbox, record, running: () => this.running })
    this.sessions = new SessionTracker(record, this.log, () => {
      store.save()
      host.emit({ type: 'session_changed', windowId: this.id, sessionId: this.sessionId, cwd: record.cwd })
    })
  }

  get id(): string {
    return this.record.windowId
  }

  get sessionId(): string {
    return currentSegment(this.record).sessionId
  }

  describe(): WindowInfo {
    const { windowId, chatId, cwd, name, statusLine } = this.record
    const { sessionId, running } = this
    return {
      windowId,
      chatId,
      sessionId,
      cwd,
      name,
      ...this.status(),
      statusLine,
      prompt: running?.prompt,
      cursor: headCursor(this.record),
    }
  }

  /** Throws where the window is stopped. */
  requireRunning(): RunningClaude {
    if (this.running) return this.running
    throw new ProxyError(
      'window_stopped',
      `The window ${this.record.name} is stopped: its tmux pane is gone. Revive it, or send it a message.`,
    )
  }

  /** Reads what happened while the app was down. */
  catchUp(): void {
    this.log.follow()
    this.sessions.catchUp(this.needs.host.stateDir)
    this.log.drain()
  }

  /** The session may have gone on elsewhere while the window was stopped. That is history, not news. */
  followFromEnd(): void {
    const { sessionId, path, end } = currentSegment(this.record)
    if (sizeOf(path) === end) this.log.follow()
    else this.log.switchTo({ sessionId, path })
  }

  attach(pane: Pane): RunningClaude {
    const { host, prompts } = this.needs
    this.running = new RunningClaude(pane, {
      host,
      prompts,
      record: this.record,
      changed: () => this.running && this.publish(),
      observed: (screen, live) => this.observe(screen, live),
    })
    this.running.refreshSoon()
    return this.running
  }

  /** The same process, on a new connection to tmux. */
  reattach(pane: Pane): RunningClaude {
    this.detach()
    this.record.wasRunning = true
    this.catchUp()
    return this.attach(pane)
  }

  /** Claude's process is gone, or the app is quitting. */
  detach(): void {
    this.log.drain()
    const { running } = this
    this.running = undefined
    running?.close()
    this.log.close()
    clearTimeout(this.idleTimer)
    this.idleTimer = undefined
    for (const kind of ['hooks', 'transcript']) this.needs.host.notices.clear(`${kind}:${this.id}`)
  }

  async hearHook({ event, body, pid, signal }: HookCall): Promise<object | undefined> {
    const { running, record } = this
    if (!running) return undefined
    if (event === STATUS_LINE) {
      this.hasStatusJson = true
      return void this.updateStatusLine({ contextPercent: null, ...fromStatusJson(body) })
    }
    const input = hookInput.parse(body)
    // Under a wrapper script, Claude is not the pane's own process. Nor need it be the hook's parent.
    if (pid !== running.pid && readLiveSession(record.configDir, pid)) record.pid = pid
    this.needs.host.notices.clear(`hooks:${this.id}`)
    this.sessions.hearHook(event, input)
    if (event === 'UserPromptSubmit') {
      if (!running.turn.busy) this.replies.reset()
      this.courier.hearPrompt(input.prompt ?? '')
    } else if (event === 'MessageDisplay' && !input.agent_id) {
      const text = this.replies.add(input.message_id ?? '', input.index ?? 0, input.delta ?? '')
      if (text) this.needs.host.emit({ type: 'message_delta', windowId: this.id, text })
    }
    return running.hearHook(event, input, signal)
  }

  /** Sends whatever has changed. */
  publish(): void {
    const { emit } = this.needs.host
    const [windowId, status, prompt, before] = [this.id, this.status(), this.running?.prompt, this.told]
    if (before.prompt?.promptId !== prompt?.promptId) this.withdrawPrompt()
    this.told = { status, prompt }
    if (prompt && !isDeepStrictEqual(prompt, before.prompt)) emit({ type: 'interactive', windowId, prompt })
    if (!isDeepStrictEqual(status, before.status)) emit({ type: 'status', windowId, ...status })
    this.watchIdleness()
    this.courier.wake()
  }

  withdrawPrompt(): void {
    const { prompt, status } = this.told
    this.told = { status }
    if (prompt) this.needs.host.emit({ type: 'interactive_closed', windowId: this.id, promptId: prompt.promptId })
  }

  private status(): Pick<WindowInfo, 'status' | 'detail'> {
    const { status, detail } = this.running?.status ?? { status: this.isLaunching ? 'starting' : 'stopped' }
    // Between a turn and a message that waited for its end, Claude is not done.
    if (status === 'idle' && this.courier.hasUnread) return { status: 'thinking' }
    return detail ? { status, detail } : { status }
  }

  private watchIdleness(): void {
    if (this.running?.status.status !== 'idle' || !this.courier.hasUnread) {
      clearTimeout(this.idleTimer)
      this.idleTimer = undefined
      return
    }
    this.idleTimer ??= setTimeout(() => {
      this.log.drain()
      const hasTranscript = existsSync(currentSegment(this.record).path)
      if (!hasTranscript)
        this.warn('transcript', 'Claude answered but wrote no transcript, so its messages cannot be shown')
      if (this.idleTimer) this.courier.forgetUnread({ wasRead: !hasTranscript })
      this.publish()
    }, UNREAD_TIMEOUT_MS)
  }

  private hearEntries(entries: Entry[]): void {
    const { host, outbox, store } = this.needs
    for (const entry of entries) {
      this.courier.hearRecord(entry)
      this.running?.hearRecord(entry)
      if (!hasMessage(entry)) continue
      const { role, id, blocks } = entry.message
      if (role === 'user') this.checkHooks(entry)
      else if (textOf(blocks)) this.replies.landed(textOf(blocks))
      host.emit(messageEvent(this.id, entry, outbox.deliveryIdOf(id)))
    }
    store.saveLater()
    if (this.running) this.publish()
  }

  /** A prompt is written down only after its hook has run, so a prompt with no hook means that hooks are broken. */
  private checkHooks({ record }: Entry): void {
    const time = Date.parse(String(record.timestamp))
    if (record.promptSource !== 'typed' || !this.running || time < this.running.startedAt + 2000) return
    if (this.running.heardAt >= time - 100) return
    this.warn('hooks', "Claude Code's hooks are not arriving, so it carries on from the transcript and the screen")
  }

  private warn(kind: string, what: string): void {
    const message = `In ${this.record.name}, ${what}. Run \`claude-proxy doctor\`.`
    this.needs.host.notices.raise({ id: `${kind}:${this.id}`, windowId: this.id, message })
  }

  private observe({ footer }: Screen, live: LiveSession | undefined): void {
    if (live && !this.sessions.observe(live, this.running?.heardAt ?? 0)) this.running?.refreshSoon()
    const { permissionMode, ...figures } = fromFooter(footer)
    const { sessionResetsAt } = this.record.statusLine ?? UNKNOWN_STATUS_LINE
    // The status JSON has plan usage only for subscribers; the user's own status line may have it for others.
    const { project: _project, model: _model, contextPercent: _context, ...usage } = figures
    const unknown = this.hasStatusJson ? (sessionResetsAt ? {} : usage) : figures
    this.updateStatusLine({ ...unknown, ...(permissionMode && { permissionMode }) })
  }

  private updateStatusLine(changes: Partial<StatusLine>): void {
    const before = this.record.statusLine ?? UNKNOWN_STATUS_LINE
    const statusLine = { ...before, ...changes }
    if (isDeepStrictEqual(statusLine, before)) return
    this.record.statusLine = statusLine
    this.needs.store.saveLater()
    this.needs.host.emit({ type: 'status_line', windowId: this.id, ...statusLine })
  }
}
