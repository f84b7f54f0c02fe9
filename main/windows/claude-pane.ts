import { Mutex } from 'async-mutex'
import { readScreen, type Screen } from '../claude/screen'
import { ChangeSignal } from '../support/signal'
import type { Pane } from '../tmux/pane'

/** A person whose draft has not changed for this long is not in the middle of typing. */
const DESK_PAUSE_MS = 2000
/** How long a busy machine may take to draw what we typed. */
export const ECHO_TIMEOUT_MS = 15_000
/** The CLI takes a much longer burst of keys for a paste. */
const LINES_PER_CLEAR = 20

/** Changes whenever the prompt box does. */
export const boxText = ({ input }: Screen): string | undefined => input && input.text + input.cursor

/** A pane with Claude in it: its screen, and one keyboard that all of our writers share. */
export class ClaudePane {
  /** Held across each sequence of keys that nothing else of ours may come between. */
  readonly keyboard = new Mutex()
  private readonly output = new ChangeSignal()
  private draft = ''
  private typedAt = 0
  readonly close: () => void

  constructor(
    readonly pane: Pane,
    onOutput: () => void,
  ) {
    this.close = pane.onOutput(() => {
      this.output.notify()
      onOutput()
    })
  }

  get someoneIsTyping(): boolean {
    return Date.now() - this.typedAt < DESK_PAUSE_MS
  }

  async read(): Promise<Screen> {
    const { lines, cursor } = await this.pane.capture()
    return readScreen(lines, cursor)
  }

  /** Looks at a draft that we did not type. */
  noteDraft({ input }: Screen): void {
    if (!input || input.isEmpty || input.text + input.cursor === this.draft) return
    this.draft = input.text + input.cursor
    this.typedAt = Date.now()
  }

  async clearBox(): Promise<void> {
    for (let screen = await this.read(); screen.input && !screen.input.isEmpty; ) {
      const before = boxText(screen)
      await this.pane.press('C-u', LINES_PER_CLEAR)
      // In an empty box this leaves shell mode.
      await this.pane.press('BSpace')
      screen = await this.waitFor((next) => boxText(next) !== before, ECHO_TIMEOUT_MS)
      if (boxText(screen) === before) return
    }
    await this.waitUntilSteady(boxText, 200, ECHO_TIMEOUT_MS)
  }

  /** The first screen that passes the test; the last one seen where none does in time. */
  async waitFor(test: (screen: Screen) => unknown, timeoutMs: number): Promise<Screen> {
    let screen: Screen = { lines: [], footer: [] }
    await this.output.until(
      async () => {
        screen = await this.read()
        return Boolean(test(screen))
      },
      timeoutMs,
      100,
    )
    return screen
  }

  /** The screen once `part` of it has stayed the same for `quietMs`. */
  waitUntilSteady(part: (screen: Screen) => unknown, quietMs: number, timeoutMs: number): Promise<Screen> {
    let last: { value: unknown; at: number } | undefined
    return this.waitFor((screen) => {
      const value = part(screen)
      if (!last || last.value !== value) last = { value, at: Date.now() }
      return Date.now() - last.at >= quietMs
    }, timeoutMs)
  }
}
