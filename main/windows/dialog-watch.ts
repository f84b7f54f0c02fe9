import { randomUUID } from 'node:crypto'
import { type Dialog, dialogBehindDraft, type Screen } from '../claude/screen'
import { type Prompt, type PromptAnswer, ProxyError } from '../protocol'
import { type PromptRegistry, stalePrompt } from '../support/prompt-registry'
import type { ClaudePane } from './claude-pane'

const KEY_TIMEOUT_MS = 5000
/** The CLI ignores Enter in a dialog's first moments, to guard against a key meant for something else. */
const MIN_AGE_MS = 600

const SET_DRAFT_ASIDE = 'Set the draft aside and show the prompt'

function dialogOn(screen: Screen, isWaiting: boolean): Dialog | undefined {
  const text = screen.lines.join('\n').trim()
  if (dialogBehindDraft(screen)) {
    return { title: 'A prompt is waiting behind a draft', text, options: [SET_DRAFT_ASIDE], signature: SET_DRAFT_ASIDE }
  }
  // A layout that we cannot read is still shown, and can be answered with keys.
  const unknown =
    isWaiting && !screen.input ? { title: 'Claude needs you', text, options: [], signature: '' } : undefined
  return screen.dialog ?? unknown
}

/** The dialog on screen that no hook has told us of. */
export class DialogWatch {
  private seen?: { dialog: Dialog; since: number; promptId: string; unregister?: () => void }

  constructor(
    private readonly claude: ClaudePane,
    private readonly prompts: PromptRegistry,
    private readonly changed: () => void,
  ) {}

  get current(): Prompt | undefined {
    if (!this.seen?.unregister) return undefined
    const { title, options, text } = this.seen.dialog
    return { promptId: this.seen.promptId, kind: 'dialog', title, options, screen: text }
  }

  /** A dialog is announced once it has been there for `graceMs`. Returns false while one waits for that. */
  observe(screen: Screen, isWaiting: boolean, graceMs: number): boolean {
    const dialog = dialogOn(screen, isWaiting)
    if (dialog?.signature !== this.seen?.dialog.signature) this.forget()
    if (!dialog) return true
    this.seen = { since: Date.now(), promptId: randomUUID(), ...this.seen, dialog }
    const { promptId, since } = this.seen
    if (Date.now() - since >= graceMs) {
      this.seen.unregister ??= this.prompts.add(promptId, (answer) => this.answer(promptId, answer))
    }
    return this.seen.unregister !== undefined
  }

  forget(): void {
    this.seen?.unregister?.()
    this.seen = undefined
  }

  private async answer(promptId: string, { option, decision }: PromptAnswer): Promise<void> {
    await this.claude.keyboard.runExclusive(async () => {
      if (this.seen?.promptId !== promptId) throw stalePrompt()
      const { dialog, since } = this.seen
      const isSame = (screen: Screen) => dialogOn(screen, true)?.signature === dialog.signature
      const isCancel = option === undefined && decision === 'deny'
      if (!isCancel && dialog.options[option ?? -1] === undefined) {
        const choices = dialog.options.length > 0 ? `\`option\` from 0 to ${dialog.options.length - 1}, ` : ''
        throw new ProxyError('bad_request', `This dialog takes ${choices}\`decision: deny\` to close it, or send_key.`)
      }
      let screen = await this.claude.waitFor(() => Date.now() - since >= MIN_AGE_MS, MIN_AGE_MS)
      if (!isCancel && dialog.signature !== SET_DRAFT_ASIDE) screen = await this.select(option ?? 0, screen, isSame)
      if (!isSame(screen)) throw stalePrompt()
      await this.claude.pane.press(isCancel ? 'Escape' : dialog.signature === SET_DRAFT_ASIDE ? 'C-s' : 'Enter')
      await this.claude.waitFor((next) => !isSame(next), KEY_TIMEOUT_MS)
      // Even the same dialog again is a new prompt: a second answer must not reach it.
      this.forget()
    })
    this.changed()
  }

  /** Moves the pointer with the arrows: a digit would confirm at once, unseen. */
  private async select(option: number, start: Screen, isSame: (screen: Screen) => boolean): Promise<Screen> {
    const distance = option - (start.dialog?.selected ?? option)
    if (!isSame(start) || distance === 0) return start
    await this.claude.pane.press(distance > 0 ? 'Down' : 'Up', Math.abs(distance))
    const label = start.dialog?.options[option]
    const isThere = ({ dialog }: Screen) => dialog?.options[dialog.selected ?? -1] === label
    const screen = await this.claude.waitFor((next) => isThere(next) || !next.dialog, KEY_TIMEOUT_MS)
    if (isThere(screen) || !isSame(screen)) return screen
    throw new ProxyError('timeout', 'The dialog did not move to that option, so nothing was confirmed. Use send_key.')
  }
}
