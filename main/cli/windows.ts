import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import untildify from 'untildify'
import type { Event, WindowInfo } from '../protocol'
import { unquote } from '../protocol/unquote'
import { type CoreClient, reachCore, withCore } from './core-client'
import { printTable } from './table'

/** How long after tmux has let go the core may take to say that Claude has exited. */
const EXIT_NEWS_MS = 300

function requireTerminal(): void {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new Error('This needs a terminal. From a script, use the local API.')
}

/** Shows the window in this terminal until the user detaches or Claude exits. */
async function show(find: (core: CoreClient) => Promise<WindowInfo>): Promise<void> {
  requireTerminal()
  const core = await reachCore()
  const closings = new Map<string, Event<'window_closed'>>()
  core.onEvent((event) => event.type === 'window_closed' && closings.set(event.windowId, event))
  let isOpen = true
  try {
    const { windowId } = await find(core)
    const command = await core.call('get_attach_command', { windowId }).catch((error) => {
      if (!closings.has(windowId)) throw error
    })
    // The app must be able to start meanwhile.
    if (core.isBrief) {
      isOpen = false
      await core.close()
    }
    if (command) {
      const [tmux = '', ...args] = command.argv
      // Without TMUX, this works inside tmux too, in the pane where it was typed.
      const [code] = await once(
        spawn(tmux, args, { stdio: 'inherit', env: { ...process.env, TMUX: undefined } }),
        'exit',
      )
      process.exitCode = code ?? 1
      if (isOpen && !closings.has(windowId)) await delay(EXIT_NEWS_MS)
    }
    const closed = closings.get(windowId)
    if (closed) process.exitCode = closed.exitCode ?? 0
    if (closed?.screen) console.log(closed.screen)
    else if (!closed && isOpen) {
      const news = process.exitCode ? 'tmux has ended. To resume' : 'Claude keeps running. To return'
      console.log(`${news}: claude-proxy attach ${windowId}`)
    }
  } finally {
    if (isOpen) await core.close()
  }
}

export function open(folder: string, args: string[]): Promise<void> {
  const env = { ...process.env } as Record<string, string>
  return show((core) => core.call('create_window', { cwd: resolve(untildify(unquote(folder))), args, env }))
}

function pick(windows: WindowInfo[], wanted: string | undefined): WindowInfo {
  const word = wanted?.trim().toLowerCase() ?? ''
  const tests = [
    (window: WindowInfo) => window.windowId === word,
    (window: WindowInfo) => (word ? window.name.toLowerCase() === word : window.cwd === process.cwd()),
    (window: WindowInfo) => window.windowId.startsWith(word),
  ]
  const [first, ...others] = tests.map((test) => windows.filter(test)).find((found) => found.length > 0) ?? []
  if (!first)
    throw new Error(
      wanted
        ? `No window is called "${wanted}". \`claude-proxy ls\` lists them.`
        : 'There is no window. Make one with `claude-proxy open`.',
    )
  if (others.length === 0) return first
  throw new Error(`Name one of: ${[first, ...others].map(({ windowId, name }) => `${windowId} (${name})`).join(', ')}.`)
}

export const attach = (wanted: string | undefined): Promise<void> =>
  show(async (core) => pick((await core.call('sync_state', {})).windows, wanted))

export async function list({ json }: { json?: boolean }): Promise<void> {
  const { windows, runs } = await withCore((core) => core.call('sync_state', {}))
  if (json) return console.log(JSON.stringify({ windows, runs }, null, 2))
  if (windows.length + runs.length === 0) return console.log('No windows. Make one with `claude-proxy open`.')
  const folder = (cwd: string) => (`${cwd}/`.startsWith(`${homedir()}/`) ? `~${cwd.slice(homedir().length)}` : cwd)
  printTable([
    ['ID', 'NAME', 'STATUS', 'MODEL', 'FOLDER'],
    ...windows.map(({ windowId, name, status, statusLine, cwd }) => [
      windowId,
      name,
      status,
      statusLine?.model ?? '',
      folder(cwd),
    ]),
    ...runs.map(({ origin, title, status, cwd }) => [`(${origin})`, title, status, '', folder(cwd)]),
  ])
}
