import { textOf } from '../claude/records'
import { outputAfter, type Screen } from '../claude/screen'
import type { Message } from '../protocol'
import type { ClaudePane } from './claude-pane'

/** Output is whole once the screen has been still for this long. */
const QUIET_MS = 500
/** Long enough for `/compact`. */
const TIMEOUT_MS = 5 * 60_000
const MAX_ESCAPES = 3

export interface CaptureDependencies {
  claude: ClaudePane
  isBusy(): boolean
  /** A permission prompt is the user's to answer, not ours to close. */
  isAsking(): boolean
}

/** What one command prints: in the transcript, in a dialog or under its echo. */
export class CommandCapture {
  private readonly printed: string[] = []

  constructor(
    private readonly command: string,
    private readonly needs: CaptureDependencies,
    readonly close: () => void,
  ) {}

  hearMessage({ kind, blocks }: Message): void {
    if (kind === 'command_output') this.printed.push(textOf(blocks))
  }

  async finish(): Promise<string> {
    const { claude, isBusy, isAsking } = this.needs
    const isLoading = ({ dialog }: Screen) => (dialog ? /Loading.*…/.test(dialog.text) : isBusy())
    // Digits are left out because a dialog may show a running clock.
    const stillness = (screen: Screen) =>
      isAsking() || (isLoading(screen) ? performance.now() : screen.lines.join('\n').replace(/\d/g, ''))
    const screen = await claude.waitUntilSteady(stillness, QUIET_MS, TIMEOUT_MS)
    if (!screen.dialog) return this.printed.join('\n') || outputAfter(screen, this.command)

    let next = screen
    for (let presses = 0; next.dialog && !isAsking() && presses < MAX_ESCAPES; presses++) {
      await claude.keyboard.runExclusive(() => claude.pane.press('Escape'))
      next = await claude.waitFor(({ input }) => input, 2000)
    }
    return screen.dialog.text
  }
}
