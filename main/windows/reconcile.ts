import { plainLines } from '../claude/screen'
import type { Pane } from '../tmux/pane'
import type { PaneState, TmuxSession } from '../tmux/session'
import type { Roster } from './roster'
import type { Window } from './window'

type Exit = NonNullable<PaneState['exit']>

/** SIGHUP and SIGTERM, as a signal or as an exit code: the machine is shutting down, and the user did not exit. */
const isShutdown = ({ code, signal = '' }: Exit) => code === 129 || code === 143 || /^(1|15|hup|term)$/i.test(signal)

async function bury(roster: Roster, window: Window, pane: Pane, exit: Exit): Promise<void> {
  const printed = await pane.lastOutput().catch(() => [])
  await pane.kill()
  if (isShutdown(exit)) return roster.stop(window)
  roster.remove(window)
  const lines = plainLines(printed).filter((line) => !line.startsWith('Pane is dead'))
  const screen = lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
  roster.host.emit({ type: 'window_closed', windowId: window.id, reason: 'exited', exitCode: exit.code, screen })
}

/** Brings the running windows in line with what tmux has. */
export async function reconcile(roster: Roster, tmux: TmuxSession): Promise<void> {
  const windows = roster.all().filter((window) => window.running)
  if (windows.length === 0) return
  const panes = await tmux.list()
  for (const window of windows) {
    const { id: windowId, running, record } = window
    const found = panes?.find(({ stamp }) => stamp === windowId)
    const pane = running?.claude.pane
    if (found?.exit) await bury(roster, window, found.pane, found.exit)
    else if (found) {
      // Our connection was dropped (`tmux attach -d` does that), and the pane is still there.
      if (found.pane !== pane) window.reattach(found.pane)
      // Or someone may have attached, who must get to see the prompt.
      else if (running?.hasPrompt) running.refreshSoon()
    } else if (panes && pane?.connection.isOpen) {
      roster.remove(window)
      roster.host.emit({ type: 'window_closed', windowId, reason: 'killed' })
    } else {
      roster.stop(window)
      const message = `tmux has ended, and the window ${record.name} with it. Revive it, or send it a message.`
      roster.host.emit({ type: 'error', code: 'tmux_failed', message, windowId })
    }
  }
}
