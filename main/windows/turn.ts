import { isDeepStrictEqual } from 'node:util'
import type { HookInput } from '../claude/hooks'
import { textOf } from '../claude/records'
import type { Entry } from './message-log'

/** After a hook or a record, the screen and the session file need this long to agree with it. */
export const SETTLE_MS = 1000

interface Tool {
  name: string
  input: unknown
  startedAt: number
  /** A PermissionRequest has been matched to it. */
  asked?: boolean
}

/**
 * Whether Claude is at work, and on what. Hooks start a turn and the transcript ends it, so that `idle`
 * follows the last message. The screen settles whatever both of them miss.
 */
export class Turn {
  busy = false
  /** The conversation itself is at work, and not only a subagent in the background. */
  isInForeground = false
  /** The API error or usage limit that ended the last turn. */
  problem?: string
  private readonly tools = new Map<string, Tool>()
  private readonly finishedTools = new Set<string>()
  private startedAt = 0
  /** The turn has ended with subagents still at work, so Claude is not done. */
  private leftSubagents = false
  private evidenceAt = 0

  get tool(): string | undefined {
    return [...this.tools.values()].at(-1)?.name
  }

  /** Whether a tool started so lately that it may still be about to ask for permission. */
  mayAskWithin(ms: number): boolean {
    return [...this.tools.values()].some((tool) => !tool.asked && Date.now() - tool.startedAt < ms)
  }

  /** PermissionRequest does not name its call; the PreToolUse before it did. */
  claimCall({ tool_name, tool_input }: HookInput): string | undefined {
    const unasked = [...this.tools].filter(([, tool]) => !tool.asked && tool.name === tool_name)
    const [id, tool] = unasked.find(([, { input }]) => isDeepStrictEqual(input, tool_input)) ?? unasked.at(-1) ?? []
    if (tool) tool.asked = true
    return id
  }

  hearHook(event: string, input: HookInput): void {
    const { tool_use_id: id = '', tool_name: name = '' } = input
    if (/^(Stop|Interrupt)/.test(event) && !input.agent_id) this.isInForeground = false
    if (event === 'Stop') this.leftSubagents = input.background_tasks?.some(({ type }) => type === 'subagent') ?? false
    if (event === 'UserPromptSubmit') this.start(Date.now())
    else if (event === 'PreToolUse') this.tools.set(id, { name, input: input.tool_input, startedAt: Date.now() })
    else if (event === 'PostToolUse' || event === 'PostToolUseFailure') this.endTool(id)
    else if (event === 'StopFailure') this.problem = input.last_assistant_message ?? `API error: ${input.error}`
    else if (event !== 'Stop' && event !== 'Interrupt') return
    this.evidenceAt = Date.now()
  }

  hearRecord({ record, message }: Entry): void {
    for (const block of message?.blocks ?? []) {
      if (block.type === 'tool_result') this.endTool(block.toolUseId)
      else if (block.type === 'tool_use' && !this.tools.has(block.id) && !this.finishedTools.has(block.id)) {
        this.tools.set(block.id, { name: block.name, input: block.input, startedAt: 0 })
      }
    }
    // The transcript lags the hooks: this record may belong to the turn before.
    const time = Date.parse(String(record.timestamp))
    if (!(time >= this.startedAt)) return
    if (message?.kind === 'error') this.problem = textOf(message.blocks)
    if (record.subtype === 'turn_duration' || message?.kind === 'interrupt' || message?.kind === 'error') this.end()
    else if (message?.role === 'user' && !message.kind && textOf(message.blocks)) this.start(time)
    else return
    this.evidenceAt = Date.now()
  }

  /** Returns false while it is too early to tell. */
  reconcile(seemsBusy: boolean): boolean {
    if (seemsBusy === this.busy) return true
    if (Date.now() - this.evidenceAt < SETTLE_MS) return false
    if (seemsBusy) this.busy = true
    else {
      this.leftSubagents = false
      this.end()
    }
    return true
  }

  end(): void {
    this.busy = this.leftSubagents
    this.isInForeground = false
    this.tools.clear()
    this.finishedTools.clear()
  }

  private start(time: number): void {
    this.busy = this.isInForeground = true
    this.startedAt = time
    this.problem = undefined
  }

  private endTool(id: string): void {
    this.tools.delete(id)
    this.finishedTools.add(id)
  }
}
