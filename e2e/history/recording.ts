import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { vi } from 'vitest'
import { encodeCwd } from '../../main/claude/paths'
import { ROOT } from '../rig'

const WAIT = { timeout: 60_000, interval: 50 }

/** Calls a function of the Agent SDK in the rig's environment. */
export async function sdk(rig, name, ...args) {
  const script = `const sdk = await import('@anthropic-ai/claude-agent-sdk')
    console.log(JSON.stringify((await sdk.${name}(...${JSON.stringify(args)})) ?? null))`
  const options = { env: rig.env, cwd: ROOT, maxBuffer: 2 ** 28 }
  return JSON.parse(
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], options)).stdout,
  )
}

/** The real CLI at a terminal of its own, outside the product. */
export async function openTerminal(rig, cwd, { id = randomUUID(), args = ['--session-id', id], ready = /❯/ } = {}) {
  const path = join(rig.home, '.claude/projects', encodeCwd(cwd), `${id}.jsonl`)
  await rig.tmux('new-session', '-d', '-s', id, '-x', '120', '-y', '50', '-c', cwd, 'claude', ...args)
  const screen = () => rig.tmux('capture-pane', '-p', '-t', id)
  const transcript = () => (existsSync(path) ? readFileSync(path, 'utf8') : '')
  const until = (read, pattern) =>
    vi.waitFor(async () => {
      if (!pattern.test(await read())) throw new Error(`No ${pattern}. The screen:\n${await screen()}`)
    }, WAIT)

  const terminal = {
    id,
    path,
    shows: (pattern) => until(screen, pattern),
    wrote: (pattern) => until(transcript, pattern),
    press: (...keys) => rig.tmux('send-keys', '-t', id, ...keys),
    async type(text) {
      await rig.tmux('set-buffer', '--', text)
      await rig.tmux('paste-buffer', '-p', '-t', id)
      await terminal.shows(new RegExp(`❯\\s${text.slice(0, 12).replace(/\W/g, '.')}[^❯]*$`))
      await terminal.press('Enter')
    },
    /** Sends a prompt and waits for the end of its turn. */
    async turn(text, meanwhile = async () => {}) {
      const from = transcript().length
      await terminal.type(text)
      await meanwhile()
      await until(() => transcript().slice(from), /"turn_duration"/)
    },
    /** Picks a prompt in the rewind menu, then an action on it. */
    async rewind(prompt, action) {
      const choose = async (key, wanted) => {
        await vi.waitFor(async () => {
          const before = await screen()
          if (wanted.test(before)) return
          await terminal.press(key)
          await vi.waitUntil(async () => (await screen()) !== before, { timeout: 5000 })
          throw new Error(`No ${wanted}. The screen:\n${before}`)
        }, WAIT)
        await vi.waitFor(async () => {
          await terminal.press('Enter')
          await vi.waitUntil(async () => !wanted.test(await screen()), { timeout: 5000 })
        }, WAIT)
      }
      await terminal.type('/rewind')
      await terminal.shows(/❯ \(current\)/)
      await choose('Up', new RegExp(`Restore the code[^]*❯ ${prompt}`))
      await terminal.shows(/Never mind/)
      await choose('Down', new RegExp(`❯ \\d\\. ${action}`))
      await until(async () => String(/Rewind|Summarizing/.test(await screen())), /false/)
      await terminal.press('C-u')
      await terminal.shows(/─\n❯\s*\n─/)
    },
    async exit() {
      await terminal.type('/exit')
      await until(
        () =>
          rig.tmux('has-session', '-t', id).then(
            () => 'running',
            () => 'gone',
          ),
        /gone/,
      )
    },
  }
  await terminal.shows(ready)
  return terminal
}
