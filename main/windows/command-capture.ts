import { fieldsOf, stringOf, textOf } from '../claude/records'
import { looksBusy, outputAfter, type Screen } from '../claude/screen'
import type { ClaudePane } from './claude-pane'
import type { Entry } from './message-log'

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
  private hasShellEnded = false

  constructor(
    private readonly command: string,
    private readonly needs: CaptureDependencies,
    readonly close: () => void,
  ) {}

  hearRecord({ record, message }: Entry): void {
    if (message?.kind === 'command_output') this.printed.push(textOf(message.blocks))
    // Even a shell command that prints nothing leaves this record.
    this.hasShellEnded ||= stringOf(fieldsOf(record.message).content).startsWith('<bash-stdout>')
  }

  async finish(): Promise<string> {
    const { claude, isBusy, isAsking } = this.needs
    if (this.command.startsWith('!')) {
      await claude.waitFor(() => this.hasShellEnded, TIMEOUT_MS)
      return this.printed.join('\n')
    }
    const isLoading = (screen: Screen) =>
      screen.dialog ? /Loading.*…/.test(screen.dialog.text) : isBusy() || looksBusy(screen)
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
