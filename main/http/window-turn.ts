import { TranscriptTurn } from '../agent/transcript-turn'
import {
  ABORTED,
  emptyResult,
  NOBODY_TO_ASK,
  promptEvent,
  type TurnListener,
  type TurnRequest,
  type TurnResult,
} from '../agent/turn'
import { findTranscript } from '../claude/paths'
import { whyNotProse } from '../claude/prose'
import { sizeOf } from '../claude/transcript-tail'
import type { Core } from '../core'
import { type Event, type Prompt, ProxyError, type WindowInfo } from '../protocol'

/** The status line's cost can come this long after the turn's end. */
const SETTLE_MS = 1000
const UNDELIVERED = 'The message could not be delivered.'

export type WindowRequest = Omit<TurnRequest, 'cwd'>

const textIn = (content: WindowRequest['content']): string =>
  content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n')

function checkRequest({ content, options, bypassPermissions }: WindowRequest, { name, statusLine }: WindowInfo): void {
  const asked = Object.keys(options).map((option) => `\`options.${option}\``)
  if (bypassPermissions && statusLine?.permissionMode !== 'bypassPermissions') asked.push('`bypassPermissions`')
  if (whyNotProse(textIn(content))) asked.push('text that Claude Code would run as a command')
  if (asked.length === 0) return
  const why = `This session is live in the window ${name}, which cannot take ${asked.join(', ')}.`
  throw new ProxyError('bad_request', `${why} Leave that out, or close the window.`)
}

/** A request's turn in a session that is live in a window: the window's events, told as those of a run. */
export class WindowTurn {
  readonly finished: Promise<TurnResult>
  private end: (error?: string) => void = () => {}
  private deliveryId?: string
  private isAccepted = false
  private isAborted = false
  private isInterrupted = false
  private transcript?: TranscriptTurn
  private readonly startOffset: number
  private costBefore = 0
  private cost?: number
  private toldPromptId?: string
  private settling?: NodeJS.Timeout

  constructor(
    private readonly core: Core,
    private readonly window: WindowInfo,
    private readonly request: WindowRequest,
    private readonly emit: TurnListener,
  ) {
    checkRequest(request, window)
    this.startOffset = sizeOf(this.findTranscript() ?? '')
    this.finished = this.run()
  }

  async abort(): Promise<void> {
    this.isAborted = true
    // A message that is being typed cannot be withdrawn. It is interrupted once Claude has it.
    if (this.isAccepted) await this.interrupt()
    else await this.withdraw()
    await this.finished
  }

  private async run(): Promise<TurnResult> {
    const { sessionId } = this.window
    this.deliveryId = await this.send()
    const ended = new Promise<string | undefined>((resolve) => {
      this.end = resolve
    })
    const unsubscribe = this.core.onEvent((event) => {
      if ('windowId' in event && event.windowId === this.window.windowId) this.hear(event)
    })
    this.emit({ name: 'session', data: { sessionId } })
    const failure = await ended
    unsubscribe()
    clearTimeout(this.settling)
    const result = this.transcript?.result(sessionId) ?? emptyResult(sessionId)
    const cost = Math.max(0, (this.cost ?? 0) - this.costBefore)
    return { ...result, cost, error: this.isAborted ? ABORTED : (failure ?? result.error) }
  }

  private async send(): Promise<string> {
    const { content } = this.request
    const text = textIn(content)
    const images = content.filter((block) => block.type === 'image')
    const files = await Promise.all(images.map(({ data }) => this.core.call('upload_file', { name: 'image', data })))
    const delivery = await this.core.call('send_message', { windowId: this.window.windowId, text, files })
    if (delivery.state === 'failed') throw new ProxyError('bad_request', delivery.reason ?? UNDELIVERED)
    return delivery.deliveryId
  }

  private hear(event: Event): void {
    if (event.type === 'message' && event.deliveryId === this.deliveryId) {
      const path = this.findTranscript()
      if (path) this.transcript = new TranscriptTurn(event.message.id, path, this.startOffset, this.emit)
    }
    if (event.type === 'message') this.transcript?.readOn()
    else if (event.type === 'delivery' && event.deliveryId === this.deliveryId) this.hearDelivery(event)
    else if (event.type === 'interactive') this.hearPrompt(event.prompt)
    else if (event.type === 'status') this.hearStatus(event)
    else if (event.type === 'window_closed') this.end('The window was closed.')
    else if (event.type === 'session_changed' && event.sessionId !== this.window.sessionId) {
      this.giveUp('The window moved to another session.')
    } else if (event.type === 'message_delta' && this.isAccepted) {
      this.emit({ name: 'delta', data: { text: event.text } })
    } else if (event.type === 'status_line' && this.isAccepted && event.costUsd !== null) {
      if (this.settling && event.costUsd !== (this.cost ?? this.costBefore)) this.end()
      this.cost = event.costUsd
    }
  }

  private hearDelivery({ state, reason }: Event<'delivery'>): void {
    if (state === 'failed') this.end(reason ?? UNDELIVERED)
    if (state !== 'accepted') return
    this.isAccepted = true
    this.costBefore = this.core.windows.describe(this.window.windowId).statusLine?.costUsd ?? 0
  }

  private hearStatus({ status }: Event<'status'>): void {
    if (status === 'stopped') this.end('The window stopped.')
    else if (!this.isAccepted) return
    else if (status === 'idle') this.settling ??= setTimeout(() => this.end(), SETTLE_MS)
    // The next turn is someone else's.
    else if (this.settling) this.end()
    else if (this.isAborted) void this.interrupt()
  }

  private hearPrompt(prompt: Prompt): void {
    const { promptId, kind, title } = prompt
    if (promptId === this.toldPromptId) return
    this.toldPromptId = promptId
    if (kind === 'dialog') this.giveUp(`The window waits at a dialog: "${title}". Answer it in the dashboard.`)
    else if (!this.isAccepted || this.settling) return
    else if (this.request.canAsk) this.emit(promptEvent(prompt))
    // It fails only where someone has answered first.
    else this.core.call('answer', { promptId, decision: 'deny', message: NOBODY_TO_ASK }).catch(() => {})
  }

  /** Ends the request. A turn that Claude has begun goes on in the window. */
  giveUp(why: string): void {
    this.end(why)
    void this.withdraw()
  }

  private async withdraw(): Promise<void> {
    const { deliveryId } = this
    if (deliveryId && !this.isAccepted) await this.core.call('cancel_message', { deliveryId }).catch(() => {})
  }

  /** Once: a second Esc would open Claude Code's rewind menu. */
  private async interrupt(): Promise<void> {
    if (this.isInterrupted) return
    this.isInterrupted = true
    await this.core.call('interrupt', { windowId: this.window.windowId }).catch(() => this.end())
  }

  private findTranscript(): string | undefined {
    return findTranscript(this.core.host.claudeConfigDir, this.window.sessionId, this.window.cwd)
  }
}
