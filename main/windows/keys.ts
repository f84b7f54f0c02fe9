import { setTimeout as delay } from 'node:timers/promises'
import { skeleton } from '../claude/prose'
import { dialogBehindDraft, looksBusy, type Screen } from '../claude/screen'
import { fromFooter } from '../claude/status-line'
import { type PermissionMode, ProxyError } from '../protocol'
import { stalePrompt } from '../support/prompt-registry'
import { boxText } from './claude-pane'
import type { RunningClaude } from './running-claude'

const NAMES = `Enter Escape Tab BTab Space BSpace Up Down Left Right Home End PageUp PageDown PgUp PgDn PPage NPage
  Delete DC Insert IC F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12`.split(/\s+/)
const ALIASES: Record<string, string> = { esc: 'Escape', return: 'Enter', backspace: 'BSpace', 's-tab': 'BTab' }
/** A key right behind Escape would be read as Alt and that key. */
const AFTER_ESCAPE_MS = 100
const STOP_TIMEOUT_MS = 3000
/** More than the CLI has modes. */
const MAX_MODE_STEPS = 7

/** tmux would type an unknown name out letter by letter, so names are checked here. */
function toKeyName(key: string): string {
  const typed = key
    .trim()
    .replace(/^(c)trl[+-]/i, '$1-')
    .replace(/^(s)hift[+-]/i, '$1-')
  const [, modifiers = '', rest = ''] = /^((?:[CMS]-)*)(.+)$/i.exec(ALIASES[typed.toLowerCase()] ?? typed) ?? []
  const name = NAMES.find((known) => known.toLowerCase() === rest.toLowerCase())
  if (name) return modifiers.toUpperCase() + name
  if (modifiers && /^[a-z_]$/i.test(rest)) return modifiers.toUpperCase() + rest.toLowerCase()
  throw new ProxyError(
    'bad_request',
    `"${key}" is not a key. Use one character, or a name such as Enter, Escape, BTab, Up or C-c.`,
  )
}

export async function sendKey(running: RunningClaude, key: string, promptId?: string): Promise<void> {
  const name = [...key].length === 1 ? undefined : toKeyName(key)
  const { keyboard, pane } = running.claude
  await keyboard.runExclusive(async () => {
    if (promptId !== undefined && !(await running.isShowing(promptId))) {
      if (running.prompt?.promptId !== promptId) throw stalePrompt()
      throw new ProxyError('stale_prompt', 'That prompt is not the one on screen, so no key was sent. Use `answer`.')
    }
    await (name ? pane.press(name) : pane.write(key))
    if (name === 'Escape') await delay(AFTER_ESCAPE_MS)
  })
}

/** The CLI asks for its chord twice. */
async function stopSubagents({ claude }: RunningClaude): Promise<void> {
  const chord = () => claude.pane.write('\x18').then(() => claude.pane.write('\x0b'))
  const asksAgain = ({ lines }: Screen) => lines.slice(-12).some((line) => /ctrl\+k again/i.test(line))
  await chord()
  if (asksAgain(await claude.waitFor(asksAgain, STOP_TIMEOUT_MS))) await chord()
}

export async function interrupt(running: RunningClaude): Promise<void> {
  const { claude } = running
  await claude.keyboard.runExclusive(async () => {
    const before = await claude.read()
    // Escape on an idle Claude would start to open its rewind menu.
    if (!running.turn.isInForeground && !looksBusy(before) && !before.dialog && !dialogBehindDraft(before)) {
      return running.turn.busy && before.input ? stopSubagents(running) : undefined
    }
    // In vim mode, the first one only leaves insert mode.
    for (let presses = before.footer.some((line) => line.includes('-- INSERT --')) ? 2 : 1; presses > 0; presses--) {
      await claude.pane.press('Escape')
      await delay(AFTER_ESCAPE_MS)
    }
    if (!before.input?.isEmpty) return
    // Stopped before its first word, Claude puts the prompt back in the box, where it would pass for a draft.
    await claude.waitFor((screen) => !looksBusy(screen), STOP_TIMEOUT_MS)
    const { input } = await claude.waitUntilSteady(boxText, AFTER_ESCAPE_MS, STOP_TIMEOUT_MS)
    const [shown, prompt] = [skeleton(input?.text ?? ''), skeleton(running.lastPrompt ?? '')]
    if (shown && (shown === prompt || (shown.length > 100 && prompt.endsWith(shown.slice(-100)))))
      await claude.clearBox()
  })
}

/** Cycles with Shift+Tab, and confirms each step on screen. */
export async function setPermissionMode(running: RunningClaude, mode: PermissionMode): Promise<void> {
  const { claude } = running
  const wanted = mode === 'manual' ? 'default' : mode
  // A passing hint can hide the mode, so a step waits for its name. Older releases show none for the default.
  const namedOn = ({ footer }: Screen) => fromFooter(footer).permissionMode
  const modeOn = (screen: Screen) => namedOn(screen) ?? 'default'
  // Tools are held meanwhile, so none runs under a mode that is only being passed through.
  await running.type(async () => {
    let screen = await claude.waitFor(
      (next) => !next.input || (namedOn(next) && !running.turn.mayAskWithin(1000)),
      3000,
    )
    if (!namedOn(screen) && !screen.input?.isEmpty) {
      throw new ProxyError(
        'session_busy',
        'The terminal does not show the mode now. Answer its prompt or clear its draft first.',
      )
    }
    const first = modeOn(screen)
    for (let step = 0; modeOn(screen) !== wanted; step++) {
      // In a permission dialog, Shift+Tab would approve.
      if (!screen.input || running.hasPrompt) {
        throw new ProxyError('session_busy', 'The mode cannot change while a prompt is open. Answer it first.')
      }
      if (step === MAX_MODE_STEPS || (step > 0 && modeOn(screen) === first)) {
        throw new ProxyError('bad_request', `This window does not offer ${mode} mode. Start a new window in it.`)
      }
      const before = modeOn(screen)
      await claude.pane.press('BTab')
      screen = await claude.waitFor((next) => (namedOn(next) ?? before) !== before, 5000)
    }
  })
  await running.refresh()
}
