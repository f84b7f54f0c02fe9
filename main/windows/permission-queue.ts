import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import type { HookInput } from '../claude/hooks'
import { decide, describeRequest, type PermissionRequest } from '../claude/permissions'
import { skeleton } from '../claude/prose'
import type { Prompt } from '../protocol'
import { type PromptRegistry, stalePrompt } from '../support/prompt-registry'

/** Before this age, a prompt may simply not have been drawn yet. */
export const DRAW_MS = 700

interface Pending {
  prompt: Prompt
  toolUseId?: string
  inSubagent: boolean
  askedAt: number
  /** Claude was seen to wait, and, for `shown`, to show this very request. */
  waited?: boolean
  shown?: boolean
  close(output?: object): void
}

/** The part of a request that its dialog is sure to show. */
function landmark({ tool }: Prompt): string {
  const { command, file_path, url, pattern } = tool?.input ?? {}
  const text = typeof file_path === 'string' ? basename(file_path) : (command ?? url ?? pattern)
  return typeof text === 'string' ? skeleton(text).slice(0, 200) : ''
}

/**
 * One session's open PermissionRequest hooks. Each answer goes back through its own hook, so it cannot
 * land on another prompt. The dialog stays usable at the desk, and whichever answers first wins.
 */
export class PermissionQueue {
  private pending: Pending[] = []
  /** When one was last closed. Its dialog lingers on screen for a moment. */
  closedAt = 0
  /** The prompt whose dialog was last seen, where there is no doubt which. */
  onScreen?: string

  constructor(
    private readonly prompts: PromptRegistry,
    private readonly owner: { changed(): void; refresh(): Promise<void> | void },
  ) {}

  get current(): Prompt | undefined {
    return this.pending[0]?.prompt
  }

  /** Resolves with the hook's output; with none where the prompt was dealt with elsewhere. */
  ask(input: HookInput, signal: AbortSignal, toolUseId?: string): Promise<object | undefined> {
    const request: PermissionRequest = {
      toolName: input.tool_name ?? '',
      input: input.tool_input ?? {},
      suggestions: input.permission_suggestions,
    }
    return new Promise((resolve) => {
      if (signal.aborted) return resolve(undefined)
      const prompt = describeRequest(randomUUID(), request)
      const close = (output?: object) => {
        if (!this.pending.includes(entry)) return
        this.pending = this.pending.filter((other) => other !== entry)
        this.closedAt = Date.now()
        this.onScreen = undefined
        unregister()
        resolve(output)
        this.owner.changed()
      }
      const entry: Pending = { prompt, toolUseId, inSubagent: Boolean(input.agent_id), askedAt: Date.now(), close }
      const unregister = this.prompts.add(prompt.promptId, async (answer) => {
        const decision = decide(request, answer)
        await this.owner.refresh()
        if (!this.pending.includes(entry)) throw stalePrompt()
        close({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } })
      })
      // "No" at the desk ends the hook. "Yes" does not: `toolEnded` and `observe` find that out.
      signal.addEventListener('abort', () => close())
      this.pending.push(entry)
      this.owner.changed()
    })
  }

  toolEnded(toolUseId: string | undefined): void {
    this.pending.find((entry) => toolUseId && entry.toolUseId === toolUseId)?.close()
  }

  /** Closes what was answered at the desk. Returns false while it is too early to tell. */
  observe({
    isWaiting,
    isAttended,
    dialogText,
  }: {
    isWaiting: boolean
    isAttended: boolean
    dialogText?: string
  }): boolean {
    const drawn = this.pending.filter((entry) => Date.now() - entry.askedAt >= DRAW_MS)
    const isSettled = drawn.length === this.pending.length
    const onScreen = skeleton(dialogText ?? '')
    const shows = ({ prompt }: Pending) => landmark(prompt) !== '' && onScreen.includes(landmark(prompt))
    const another = this.pending.find(shows)
    for (const entry of drawn) {
      // A subagent in the background draws its dialog only once the hook has returned. With someone at the desk,
      // its hook is let go, and the prompt comes again as a dialog that both sides can answer.
      const isGone = isWaiting
        ? entry.shown && another && !shows(entry)
        : entry.waited || !entry.inSubagent || isAttended
      if (isGone) entry.close()
      entry.shown ||= shows(entry)
      entry.waited ||= isWaiting && entry.shown
    }
    const [only, ...others] = this.pending.filter((entry) => shows(entry) || (!landmark(entry.prompt) && dialogText))
    const isCertain = only && others.length === 0 && (shows(only) || (this.pending.length === 1 && !only.inSubagent))
    this.onScreen = isCertain ? only.prompt.promptId : undefined
    return isSettled
  }

  closeAll(): void {
    for (const entry of this.pending) entry.close()
  }
}
