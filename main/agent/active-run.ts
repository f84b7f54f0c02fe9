import { randomUUID } from 'node:crypto'
import type { CanUseTool, PermissionResult, SDKMessage, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk'
import { decide, describeRequest, type PermissionRequest } from '../claude/permissions'
import type { Prompt, Run } from '../protocol'
import type { PromptRegistry } from '../support/prompt-registry'
import type { RunBoard } from '../support/run-board'
import { type Attendant, type ClaudeProcess, isTurnStart } from './claude-process'
import {
  ABORTED,
  addUsage,
  emptyResult,
  NOBODY_TO_ASK,
  promptEvent,
  type TurnListener,
  type TurnRequest,
  type TurnResult,
} from './turn'
import { Whitelist } from './whitelist'

export interface RunSetting {
  sessionId: string
  title: string
  request: TurnRequest
  emit: TurnListener
  prompts: PromptRegistry
  runs: RunBoard
}

/** A run waits for its background subagents. A background command, such as a server, gets this long and a stop's grace. */
const BACKGROUND_COMMAND_MS = 3000

function failureOf(result: SDKResultMessage): string | undefined {
  if (result.subtype !== 'success') return result.errors.join(' ') || result.subtype
  return result.is_error ? result.result : undefined
}

/** One request's turn: it turns a process's messages into events, and shows its status and prompts on the board. */
export class ActiveRun implements Attendant {
  private readonly result: TurnResult
  private status: Run['status'] = 'starting'
  /** Parallel tool calls ask at once. The first is shown, and the others wait behind it. */
  private readonly asking: { prompt: Prompt; settle(result: PermissionResult): void }[] = []
  private process?: ClaudeProcess
  private onResult?: () => void
  private hasResult = false
  /** Undefined until there has been one. */
  private backgroundTasks?: { task_type: string }[]
  private backgroundTimer?: NodeJS.Timeout
  private isAborted = false

  constructor(private readonly setting: RunSetting) {
    this.result = emptyResult(setting.sessionId)
  }

  /** `isReusable` says that the process lives on and can take the session's next turn. */
  async execute(process: ClaudeProcess): Promise<{ result: TurnResult; isReusable: boolean }> {
    const { sessionId, request, emit, runs } = this.setting
    this.process = process
    process.attendant = this
    this.show()
    emit({ name: 'session', data: { sessionId } })
    if (this.isAborted) void process.stop()
    process.send(request.content)

    const cutShort = await Promise.race([process.ended, new Promise<void>((resolve) => (this.onResult = resolve))])
    // A budget counts all that a process has spent, and `/clear` moves one to another session.
    const isSpent = request.options.maxBudgetUsd !== undefined || this.result.sessionId !== sessionId
    const isReusable = !cutShort && !isSpent && !this.isAborted && !this.backgroundTasks
    if (!isReusable) {
      process.endInput()
      await process.ended
    }
    process.attendant = undefined
    clearTimeout(this.backgroundTimer)
    for (const { settle } of this.asking.toReversed()) settle({ behavior: 'deny', message: 'The run has ended.' })
    runs.remove(sessionId)
    const error = this.isAborted ? ABORTED : this.hasResult ? this.result.error : (cutShort ?? undefined)
    return { result: { ...this.result, error }, isReusable }
  }

  abort(): void {
    this.isAborted = true
    this.process?.interrupt()
    void this.process?.stop()
  }

  onMessage(message: SDKMessage): void {
    const { emit } = this.setting
    if (isTurnStart(message)) {
      // An interrupt that came before the turn had nothing to stop.
      if (this.isAborted) this.process?.interrupt()
      clearTimeout(this.backgroundTimer)
      this.show('thinking')
    } else if (message.type === 'stream_event') {
      const { event } = message
      if (message.parent_tool_use_id || event.type !== 'content_block_delta') return
      if (event.delta.type === 'text_delta') emit({ name: 'delta', data: { text: event.delta.text } })
    } else if (message.type === 'assistant' || message.type === 'user') {
      const { type, uuid = randomUUID(), session_id = this.result.sessionId, parent_tool_use_id } = message
      emit({ name: 'message', data: { type, uuid, session_id, message: message.message, parent_tool_use_id } })
      const callsTool = message.type === 'assistant' && message.message.content.some(({ type }) => type === 'tool_use')
      this.show(callsTool ? 'tool_use' : 'thinking')
    } else if (message.type === 'system' && message.subtype === 'background_tasks_changed') {
      if (this.backgroundTasks || message.tasks.length > 0) this.backgroundTasks = message.tasks
    } else if (message.type === 'result') {
      this.count(message)
      clearTimeout(this.backgroundTimer)
      this.backgroundTimer = setTimeout(() => this.stopBackgroundCommands(), BACKGROUND_COMMAND_MS)
    }
  }

  readonly canUseTool: CanUseTool = async (toolName, input, { signal, suggestions, suppressAlwaysAllowRule }) => {
    const { options, canAsk } = this.setting.request
    const refusal = options.allowedTools && (await new Whitelist(options.allowedTools).refusalOf(toolName))
    if (refusal || !canAsk || signal.aborted) return { behavior: 'deny', message: refusal ?? NOBODY_TO_ASK }
    return this.ask({ toolName, input, suggestions: suppressAlwaysAllowRule ? [] : suggestions }, signal)
  }

  /** A run has several results where a background task wakes Claude again. */
  private count(message: SDKResultMessage): void {
    const { result, process } = this
    if (process) {
      result.cost += Math.max(0, message.total_cost_usd - process.totalCost)
      process.totalCost = message.total_cost_usd
    }
    addUsage(result, message.usage)
    result.permissionDenials.push(...message.permission_denials)
    result.sessionId = message.session_id
    result.error ??= failureOf(message)
    this.hasResult = true
    this.onResult?.()
  }

  /** Not while a subagent may need them: its end brings another result. */
  private stopBackgroundCommands(): void {
    if (!this.backgroundTasks?.some(({ task_type }) => /agent|workflow/.test(task_type))) void this.process?.stop()
  }

  private ask(request: PermissionRequest, signal: AbortSignal): Promise<PermissionResult> {
    return new Promise((resolve) => {
      const settle = (result: PermissionResult) => {
        const index = this.asking.indexOf(asked)
        if (index < 0) return
        this.asking.splice(index, 1)
        unregister()
        resolve(result)
        if (index === 0) this.showNextPrompt()
      }
      const asked = { prompt: describeRequest(randomUUID(), request), settle }
      const unregister = this.setting.prompts.add(asked.prompt.promptId, (answer) => settle(decide(request, answer)))
      signal.addEventListener('abort', () => settle({ behavior: 'deny', message: 'The request was withdrawn.' }))
      if (this.asking.push(asked) === 1) this.showNextPrompt()
    })
  }

  private showNextPrompt(): void {
    this.show()
    const prompt = this.asking[0]?.prompt
    if (prompt && !this.isAborted) this.setting.emit(promptEvent(prompt))
  }

  private show(status = this.status): void {
    this.status = status
    const { sessionId, title, request, runs } = this.setting
    const prompt = this.asking[0]?.prompt
    runs.put({ sessionId, origin: 'api', cwd: request.cwd, title, status: prompt ? 'waiting' : status, prompt })
  }
}
