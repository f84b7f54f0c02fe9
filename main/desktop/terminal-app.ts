import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { shell } from 'electron'
import which from 'which'
import { shellQuote } from '../claude/hooks'
import type { Core } from '../core'
import { ProxyError } from '../protocol'
import { spawnDetached } from '../support/spawn-detached'
import { ownFile } from './files'

/** Linux terminals, the system's own choice first, with what each wants in front of a command. */
const TERMINALS = new Map([
  ['xdg-terminal-exec', []],
  ['x-terminal-emulator', ['-e']],
  ['gnome-terminal', ['--']],
  ['ptyxis', ['--']],
  ['konsole', ['-e']],
  ['xfce4-terminal', ['-x']],
  ['ghostty', ['-e']],
  ['kitty', []],
  ['alacritty', ['-e']],
  ['wezterm', ['start', '--']],
  ['foot', []],
  ['xterm', ['-e']],
])

/** macOS gives a `.command` file to the user's terminal, which needs no permission to control other apps. */
async function writeScript(title: string, argv: string[]): Promise<string> {
  const path = ownFile(`attach-${randomUUID()}.command`)
  const lines = [
    '#!/bin/sh',
    'rm -f "$0"',
    'unset TMUX',
    // Otherwise the terminal is titled with this file's path.
    `printf '\\033]0;%s\\007' ${shellQuote(title.replace(/\p{Cc}/gu, ' '))}`,
    `exec ${argv.map(shellQuote).join(' ')}`,
  ]
  await writeFile(path, `${lines.join('\n')}\n`, { mode: 0o700 })
  return path
}

function findTerminal({ TERMINAL, PATH }: Record<string, string>): string {
  for (const name of [TERMINAL?.trim(), ...TERMINALS.keys()]) {
    const found = name && which.sync(name, { path: PATH, nothrow: true })
    if (found) return found
  }
  throw new ProxyError('missing_program', 'No terminal was found. Set TERMINAL to yours in your shell profile.')
}

export async function openInTerminal(core: Core, windowId: string): Promise<void> {
  const { argv } = await core.call('get_attach_command', { windowId })
  const { name } = core.windows.describe(windowId)
  if (process.platform === 'darwin') {
    const failure = await shell.openPath(await writeScript(name, argv))
    if (failure) throw new Error(`The terminal did not open: ${failure}`)
    return
  }
  const env = await core.programs.environment()
  const terminal = findTerminal(env)
  const args = [...(TERMINALS.get(basename(terminal)) ?? ['-e']), await writeScript(name, argv)]
  const child = spawnDetached(terminal, args, { env, stdio: 'ignore' })
  child.unref()
  await once(child, 'spawn')
}
