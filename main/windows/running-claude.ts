import { rmSync } from 'node:fs'
import { type HookInput, MAX_TOOL_HOLD_MS } from '../claude/hooks'
import { editorInboxPath, hasOurEditor } from '../claude/launch'
import { isRunning, type LiveSession, readLiveSession } from '../claude/live-sessions'
import { dialogBehindDraft, looksBusy, retryNotice, type Screen } from '../claude/screen'
import type { Prompt, WindowStatus } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import { ChangeSignal } from '../support/signal'
import type { Pane } from '../tmux/pane'
import { ClaudePane } from './claude-pane'
import { CommandCapture } from './command-capture'
import { DialogWatch } from './dialog-watch'
import type { Entry } from './message-log'
import { PermissionQueue } from './permission-queue'
import type { WindowRecord } from './store'
import { Turn } from './turn'

/** The screen is read this long after it changes, so a few times a second at most, and never while it is still. */
const REFRESH_MS = 150
/** A tool that will ask for permission has usually done so by now. */
const TOOL_SETTLE_MS = 1000
/** A permission's dialog and its hook come at about the same time; the hook is the better of the two. */
const HOOK_GRACE_MS = 2000
/** Lets a dialog be drawn whole before it is announced. */
const DRAW_GRACE_MS = 100
/** A command may open its dialog a moment after it has left the prompt box. */
const COMMAND_SETTLE_MS = 400

/** A start that has drawn nothing we know by now is shown to the user as it is. */
const START_TIMEOUT_MS = 30_000

export interface RunningOwner {
  host: Host
  prompts: PromptRegistry
  record: WindowRecord
  /** The status or the prompt may have changed. */
  changed(): void
  observed(screen: Screen, live: LiveSession | undefined): void
}

/** What one Claude process is doing, from its hooks, its transcript and its screen. */
export class RunningClaude {
  readonly claude: ClaudePane
  readonly turn = new Turn()
  readonly editorInbox?: string
  readonly startedAt = Date.now()
  /** When a hook last came. */
  heardAt = 0
  lastPrompt?: string
  private readonly permissions: PermissionQueue
  private readonly dialogs: DialogWatch
  private readonly typingEnded = new ChangeSignal()
  private isTyping = false
  private isReady = false
  private isClosed = false
  private isWaiting = false
  private showsTurn = false
  private retrying?: string
  private capture?: CommandCapture
  private command = { typedAt: 0, waitsForTurn: false }
  private timer?: NodeJS.Timeout

  constructor(
    pane: Pane,
    private readonly owner: RunningOwner,
  ) {
    const { host, prompts, record } = owner
    const changed = () => {
      this.refreshSoon()
      owner.changed()
    }
    this.claude = new ClaudePane(pane, () => this.refreshSoon())
    this.permissions = new PermissionQueue(prompts, { changed, refresh: () => this.refresh() })
    this.dialogs = new DialogWatch(this.claude, prompts, changed)
    this.editorInbox = hasOurEditor(host.stateDir, record.windowId)
      ? editorInboxPath(host.stateDir, record.windowId)
      : undefined
    if (this.editorInbox) rmSync(this.editorInbox, { force: true })
  }

  get pid(): number {
    return this.owner.record.pid ?? this.claude.pane.pid
  }

  get prompt(): Prompt | undefined {
    return this.permissions.current ?? this.dialogs.current
  }

  /** A subagent in the background keeps Claude busy, but leaves the conversation free. */
  get isInTurn(): boolean {
    return this.turn.isInForeground || this.showsTurn
  }

  get hasPrompt(): boolean {
    return this.prompt !== undefined
  }

  get status(): { status: WindowStatus; detail?: string } {
    const { busy, tool, problem } = this.turn
    if (this.prompt) return { status: 'waiting', detail: this.prompt.tool?.name }
    if (!this.isReady) return { status: 'starting' }
    if (!busy) return { status: 'idle', detail: problem }
    return tool ? { status: 'tool_use', detail: tool } : { status: 'thinking', detail: this.retrying }
  }

  takesInput({ onlyIdle = false } = {}): boolean {
    if (!this.isReady || this.isWaiting || this.hasPrompt || !isRunning({ pid: this.pid })) return false
    if (Date.now() - this.command.typedAt < COMMAND_SETTLE_MS || this.turn.mayAskWithin(TOOL_SETTLE_MS)) return false
    // Claude would read a message before a command that it holds for the end of the turn.
    this.command.waitsForTurn &&= this.isInTurn
    return !this.isInTurn || !(onlyIdle || this.command.waitsForTurn)
  }

  /** Holds the keyboard, and every tool that is about to start, so that no dialog opens under our keys. */
  type<T>(keys: () => Promise<T>): Promise<T> {
    return this.claude.keyboard.runExclusive(async () => {
      this.isTyping = true
      try {
        return await keys()
      } finally {
        this.isTyping = false
        this.typingEnded.notify()
      }
    })
  }

  commandTyped(): void {
    this.command = { typedAt: Date.now(), waitsForTurn: this.isInTurn }
  }

  startCapture(command: string): CommandCapture {
    const needs = {
      claude: this.claude,
      isBusy: () => this.isInTurn,
      isAsking: () => this.permissions.current !== undefined,
    }
    this.capture = new CommandCapture(command, needs, () => {
      this.capture = undefined
      this.refreshSoon()
    })
    return this.capture
  }

  /** Resolves with the hook's output. */
  async hearHook(event: string, input: HookInput, signal: AbortSignal): Promise<object | undefined> {
    this.heardAt = Date.now()
    if (event === 'PermissionRequest') return this.permissions.ask(input, signal, this.turn.claimCall(input))
    if (event === 'PreToolUse') await this.typingEnded.until(() => !this.isTyping, MAX_TOOL_HOLD_MS)
    if (event.startsWith('PostToolUse')) this.permissions.toolEnded(input.tool_use_id)
    if (event === 'UserPromptSubmit') this.lastPrompt = input.prompt
    this.turn.hearHook(event, input)
    this.refreshSoon()
    this.owner.changed()
    return undefined
  }

  hearRecord(entry: Entry): void {
    this.turn.hearRecord(entry)
    this.capture?.hearRecord(entry)
    for (const block of entry.message?.blocks ?? [])
      if (block.type === 'tool_result') this.permissions.toolEnded(block.toolUseId)
    this.refreshSoon()
  }

  /** Whether keys would now reach this prompt. Hooks do not come in the order in which their dialogs are drawn. */
  async isShowing(promptId: string): Promise<boolean> {
    await this.refresh()
    return this.dialogs.current?.promptId === promptId || this.permissions.onScreen === promptId
  }

  /** Reads the screen now. `isSettled` says that it is not in the middle of being drawn. */
  async refresh({ isSettled = false } = {}): Promise<void> {
    const screen = await this.claude.read().catch(() => undefined)
    if (!screen || this.isClosed) return
    const live = readLiveSession(this.owner.record.configDir, this.pid)
    this.isReady ||= screen.input !== undefined
    this.isWaiting = live?.status === 'waiting' || screen.dialog !== undefined || dialogBehindDraft(screen)
    this.showsTurn = looksBusy(screen)
    this.retrying = retryNotice(screen)
    if (!this.isTyping) this.claude.noteDraft(screen)
    this.owner.observed(screen, live)

    const settled = [
      this.permissions.observe({
        isWaiting: this.isWaiting,
        isAttended: this.claude.pane.isAttended || this.claude.someoneIsTyping,
        dialogText: screen.dialog?.text,
      }),
      this.observeDialog(screen, isSettled ? 0 : DRAW_GRACE_MS),
      this.isWaiting || this.turn.reconcile(live?.status ? live.status === 'busy' : this.showsTurn),
      // The session file can lag behind the screen's last change.
      (this.isReady && !this.isWaiting) || this.hasPrompt,
    ]
    if (settled.includes(false)) this.refreshSoon()
    this.owner.changed()
  }

  refreshSoon(): void {
    if (this.isClosed) return
    this.timer ??= setTimeout(() => {
      this.timer = undefined
      this.refresh().catch((error) => this.owner.host.log.error({ err: error }, 'the screen could not be read'))
    }, REFRESH_MS)
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.timer)
    this.claude.close()
    this.dialogs.forget()
    this.permissions.closeAll()
  }

  private observeDialog(screen: Screen, drawMs: number): boolean {
    if (this.permissions.current || this.capture || (this.isTyping && screen.input)) {
      this.dialogs.forget()
      return true
    }
    const isStuck = !this.isReady && Date.now() - this.startedAt > START_TIMEOUT_MS
    const hookMayCome = this.heardAt > 0 && this.turn.mayAskWithin(60_000)
    const mayLinger = Date.now() - this.permissions.closedAt < HOOK_GRACE_MS
    return this.dialogs.observe(screen, this.isWaiting || isStuck, hookMayCome || mayLinger ? HOOK_GRACE_MS : drawMs)
  }
}
