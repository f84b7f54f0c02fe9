import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { skeleton, toPastes } from '../claude/prose'
import { type Screen, showsSubagent } from '../claude/screen'
import { boxText, type ClaudePane, ECHO_TIMEOUT_MS } from './claude-pane'

const ENTER_RETRY_MS = 2000
const MAX_ENTERS = 4
/** The CLI takes pastes in quadratic time, so a longer text goes in through its external editor. */
const MAX_PASTES = 100
/** In a pane with fewer rows, the CLI folds any paste that has a newline. */
const MIN_ROWS_FOR_PASTES = 12

export interface Typing {
  text: string
  /** Pasted by path, which makes each an attachment. */
  images: string[]
  /** How far an earlier attempt got, perhaps before a crash. */
  stage?: 'pasted' | 'entered'
  /** Records the stage, before the keys of that stage are sent. */
  reach(stage: 'pasted' | 'entered'): void
  /** Claude has reported the text. */
  isConfirmed(): boolean
  mayStart(): boolean
  /** Where our editor looks for text, in a window that has it. */
  editorInbox?: string
}

/**
 * Only `entered` has sent anything. `later`: it is not the time. `garbled`: the box did not show the text.
 * `refused`: it ignored Enter. `occupied`: it holds a draft that cannot be set aside.
 * `away`: the terminal shows something else than the conversation's prompt box.
 */
export type Outcome = 'entered' | 'later' | 'garbled' | 'refused' | 'occupied' | 'away'

/**
 * One attempt to submit a text. Enter is pressed only while the prompt box is seen to hold exactly that text,
 * and the CLI opens no dialog over a box that holds text, so Enter cannot answer one.
 */
export class Typist {
  private readonly wanted: string

  constructor(
    private readonly claude: ClaudePane,
    private readonly typing: Typing,
  ) {
    this.wanted = skeleton(typing.text)
  }

  async attempt(): Promise<Outcome> {
    const { stage } = this.typing
    const screen = stage ? await this.claude.waitUntilSteady(boxText, 500, ECHO_TIMEOUT_MS) : await this.claude.read()
    if (this.typing.isConfirmed()) return 'entered'
    if (stage && this.holdsText(screen)) return this.submit()
    if (stage === 'entered') return 'entered'

    this.claude.noteDraft(screen)
    const { input } = screen
    if (!this.typing.mayStart() || screen.dialog) return 'later'
    if (!input || showsSubagent(screen)) return 'away'
    const hasDraft = !input.isEmpty
    if (hasDraft && this.claude.someoneIsTyping) return 'later'
    if (hasDraft && input.hasStash) return 'occupied'
    if (hasDraft && !(await this.stashDraft())) return 'later'

    this.typing.reach('pasted')
    await this.enterText(screen.lines.length)
    const timeout = ECHO_TIMEOUT_MS + this.typing.text.length / 10
    const isOver = (next: Screen) => this.holdsText(next) || this.isMixed(next) || next.dialog
    const typed = await this.claude.waitFor(isOver, timeout)
    if (!this.holdsText(typed)) return typed.input ? this.withdraw(hasDraft) : 'later'
    const outcome = await this.submit({ draftIsSame: hasDraft && this.holdsText(screen) })
    if (input.text.startsWith('!')) await this.restoreShellDraft()
    return outcome
  }

  /** The CLI puts a stashed draft back after the next submit. */
  private async stashDraft(): Promise<boolean> {
    await this.claude.pane.press('C-s')
    const isOver = ({ input }: Screen) => !input || input.isEmpty || input.hasStash
    const { input } = await this.claude.waitFor(isOver, ECHO_TIMEOUT_MS)
    return input?.isEmpty ?? false
  }

  /** A draft in shell mode is the one kind that the CLI leaves in the stash. */
  private async restoreShellDraft(): Promise<void> {
    const { input } = await this.claude.waitUntilSteady(boxText, 300, ECHO_TIMEOUT_MS)
    if (input?.isEmpty && input.hasStash) await this.claude.pane.press('C-s')
  }

  private async enterText(rows: number): Promise<void> {
    const { text, images, editorInbox } = this.typing
    // The space closes any completion menu, and keeps a last backslash from turning Enter into a newline.
    const pastes = text ? toPastes(`${text} `) : []
    const needsEditor = pastes.length > MAX_PASTES || (rows < MIN_ROWS_FOR_PASTES && text.includes('\n'))
    const wasEdited = needsEditor && editorInbox && (await this.handToEditor(editorInbox))
    await this.claude.pane.paste([...(wasEdited ? [] : pastes), ...images])
  }

  private async handToEditor(inbox: string): Promise<boolean> {
    writeFileSync(inbox, `${this.typing.text} `, { mode: 0o600 })
    await this.claude.pane.press('C-g')
    const isBack = ({ input, dialog }: Screen) => dialog || (!existsSync(inbox) && input && !input.isEmpty)
    await this.claude.waitFor(isBack, ECHO_TIMEOUT_MS).catch(() => {})
    const wasTaken = !existsSync(inbox)
    rmSync(inbox, { force: true })
    return wasTaken
  }

  private holdsText({ input }: Screen): boolean {
    if (!input || input.isEmpty) return false
    const shown = shownEnd(input.text)
    const isScrolled = input.text.split('\n').length >= 3
    const imageCount = input.text.replace(/\s/g, '').match(/\[Image#\d+\]/g)?.length ?? 0
    if (imageCount < Math.min(this.typing.images.length, isScrolled ? 1 : Number.POSITIVE_INFINITY)) return false
    if (input.isCutOff) return this.wanted.includes(shown)
    return shown === this.wanted || (isScrolled && this.wanted.endsWith(shown))
  }

  /** The box shows what is no part of our text: a person's keys came between. */
  private isMixed({ input }: Screen): boolean {
    return input !== undefined && !this.wanted.includes(shownEnd(input.text))
  }

  private async submit({ draftIsSame = false } = {}): Promise<Outcome> {
    const isTaken = (screen: Screen) => this.typing.isConfirmed() || !this.holdsText(screen)
    this.typing.reach('entered')
    for (let presses = 0; presses < MAX_ENTERS; presses++) {
      await this.claude.pane.press('Enter')
      const before = await this.claude.waitFor(isTaken, ENTER_RETRY_MS)
      if (isTaken(before) || draftIsSame) return 'entered'
      // A slow Claude may not have read that Enter yet. Only once it draws a later key is the Enter known to be lost.
      await this.claude.pane.paste([' '])
      const hasMoved = (screen: Screen) => screen.input?.cursor !== before.input?.cursor
      const after = await this.claude.waitFor((screen) => isTaken(screen) || hasMoved(screen), ECHO_TIMEOUT_MS)
      if (isTaken(after) || !hasMoved(after)) {
        await this.claude.pane.press('BSpace')
        return 'entered'
      }
    }
    await this.claude.clearBox()
    return 'refused'
  }

  /** Takes our text out again, and leaves the draft with whatever a person typed meanwhile. */
  private async withdraw(hasDraft: boolean): Promise<Outcome> {
    const screen = await this.claude.waitUntilSteady(boxText, 500, ECHO_TIMEOUT_MS)
    if (this.holdsText(screen)) return this.submit()
    if (!screen.input) return 'later'
    const theirs = toPastes(aroundText(screen.input.text, this.typing.text))
    await this.claude.clearBox()
    if (hasDraft) await this.claude.pane.press('C-s')
    await this.claude.pane.paste(theirs)
    return 'garbled'
  }
}

/** The CLI folds the middle of a very long text in the box, and unfolds it on Enter. */
const shownEnd = (text: string) => skeleton(text).replace(/^.*\[\.{3}Truncatedtext#\d+\+\d+lines\.{3}\]/, '')

/** What the box shows before and after our text, which it may have wrapped or scrolled. */
export function aroundText(shown: string, ours: string): string {
  const letters = (text: string) =>
    [...text.replace(/\s/g, '')].map((letter) => letter.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&'))
  const find = (part: string[]) => new RegExp(`${part.join('\\s*')} ?`, 'u').exec(shown)
  const whole = ours.length <= 2000 ? find(letters(ours)) : null
  const end = whole ?? find(letters(ours.slice(-200)).slice(-40))
  if (!end) return ''
  return (shown.slice(0, whole?.index ?? 0) + shown.slice(end.index + end[0].length)).replace(
    /\s*\[Image #\d+\]\s*/g,
    '',
  )
}
