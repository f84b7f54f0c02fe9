import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { CLI } from '../rig'
import { openTerminal } from '../rig/terminal'
import { bash, startWindows } from './helpers'

let product, rig, backend

const USER_SETTINGS = {
  permissions: { defaultMode: 'default' },
  statusLine: { type: 'command', command: 'grep -q display_name && echo "mine │ session: 24% │ week: 3%"' },
}
const sizeOf = async (chat) =>
  (await rig.tmux('display', '-p', '-t', await chat.pane(), '#{window_width}x#{window_height}')).trim()
const cli = (args, options) => openTerminal(rig, [process.execPath, CLI, ...args], { cwd: rig.folder(), ...options })

beforeAll(async () => {
  product = await startWindows({ claudeSettings: USER_SETTINGS })
  ;({ rig, backend } = product)
})
afterAll(() => rig.close())

test("open passes on the caller's environment and arguments, and two terminals show two windows", async () => {
  const ready = backend.next({ type: 'window_ready' })
  const first = cli(['open', '--', '--model', 'haiku', 'say this once'], {
    env: { FROM_CALLER: "it's $here" },
    cols: 100,
    rows: 30,
  })
  const chat = await product.use(await ready)
  await first.sees(/echo: say this once/)
  expect(rig.requests.at(-1).model).toContain('haiku')
  expect((await chat.call('send_command_capture', { command: '!echo $FROM_CALLER' })).output).toBe("it's $here")
  await first.sees(/mine │ session: 24%/)
  expect((await chat.state()).statusLine).toMatchObject({ project: 'app', sessionPercent: 24, weekPercent: 3 })

  const second = cli(['open', '../other'], { cwd: rig.folder('other') })
  await second.sees(/~\/code\/other/)
  await first.sees(/~\/code\/app|say this once/)
  expect(await sizeOf(chat)).toBe('100x30')
  await backend.call('open_mirror', { streamId: 'watching', windowId: chat.windowId })
  expect(await backend.waitFor({ type: 'terminal_reset' })).toMatchObject({ cols: 100, rows: 30 })

  first.write('\x02d')
  expect(await first.exited).toBe(0)
  await backend.waitFor({ type: 'terminal_reset', cols: 120, rows: 40 })
  expect((await rig.cli(['ls'])).stdout).toMatch(new RegExp(`${chat.windowId} +app +idle +Haiku.* ~/code/app`))
  expect(JSON.parse((await rig.cli(['ls', '--json'])).stdout).windows).toHaveLength(2)
  second.write('/exit')
  await second.sees(/❯.\/exit/)
  second.write('\r')
  expect(await second.exited).toBe(0)

  await rig.tmux('kill-server')
  await chat.waitFor({ type: 'status', status: 'stopped' })
  await chat.say('revived')
  expect(rig.requests.at(-1).model).toContain('haiku')
  expect(rig.prompts().filter((prompt) => prompt.includes('say this once'))).toHaveLength(1)
})

test('attach works inside tmux, and a wrong name or no terminal is an error', async () => {
  await rig.tmux('new-session', '-d', '-s', 'mine', '-x', '90', '-y', '30', process.execPath, CLI, 'attach', ' App ')
  await expect.poll(() => rig.tmux('capture-pane', '-p', '-t', 'mine:')).toContain('echo: revived')
  await rig.tmux('kill-session', '-t', 'mine')
  const wrong = cli(['attach', 'nothing'])
  expect(await wrong.exited).toBe(1)
  await wrong.sees(/No window is called "nothing"/)
  expect(await rig.cli(['open'])).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') })
  const failed = cli(['open', '--', '--no-such-flag'])
  expect(await failed.exited).toBe(1)
  await failed.sees(/unknown option/)
})

test('hook install changes only our entries, through a symlink, and refuses what it cannot parse', async () => {
  const [link, real] = [join(rig.home, '.claude/settings.json'), join(rig.home, 'dotfiles.json')]
  const original = `{\r\n\t"permissions": {"defaultMode": "default"},\r\n\t"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}\r\n}`
  renameSync(link, real)
  symlinkSync(real, link)
  writeFileSync(real, original.replace('"default"}', '"default",}'))
  expect(await rig.cli(['hook', 'install'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot be parsed'),
  })
  writeFileSync(real, original)
  chmodSync(real, 0o640)

  for (const action of ['install', 'install', 'uninstall']) expect((await rig.cli(['hook', action])).code).toBe(0)
  expect(readFileSync(real, 'utf8')).toBe(original)
  await rig.cli(['hook', 'install'])
  expect(JSON.parse(readFileSync(real, 'utf8')).hooks.SessionStart).toHaveLength(2)
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640])
  expect((await backend.call('get_settings')).settings.globalHooks).toBe(true)
})

test('a session started elsewhere is listed, followed, answered, and taken over once idle', async () => {
  const terminal = openTerminal(rig, ['claude'], { cwd: rig.folder('elsewhere') })
  const { run } = await backend.waitFor({ type: 'run', run: { origin: 'elsewhere', status: 'idle' } })
  const { sessionId } = run
  await backend.call('follow_session', { sessionId })
  await terminal.sees(/manual mode/)
  terminal.write(`\x1b[200~${bash('touch outside.txt')}\x1b[201~`)
  await terminal.sees(/outside\.txt/)
  terminal.write('\r')
  const { prompt } = (await backend.waitFor({ type: 'run', run: { prompt: { kind: 'permission' } } })).run
  expect((await backend.send('create_window', { cwd: run.cwd, resumeSessionId: sessionId })).code).toBe('session_busy')
  expect((await backend.send('take_over_session', { sessionId })).code).toBe('bad_request')

  const takingOver = backend.call('take_over_session', { sessionId, confirm: true })
  await backend.call('answer', { promptId: prompt.promptId, decision: 'allow' })
  const chat = await product.use(await takingOver)
  await terminal.exited
  await backend.waitFor({ type: 'session_message', sessionId, message: /tool said/ })
  await backend.waitFor({ type: 'run_closed', sessionId })
  expect(existsSync(join(run.cwd, 'outside.txt'))).toBe(true)
  expect(await chat.say('now here')).toMatchObject({ sessionId })

  // With the global hooks in place, a window of ours still asks once.
  const own = await chat.provoke(bash('touch inside.txt'))
  await backend.call('answer', { promptId: own.promptId, decision: 'allow' })
  await chat.idle()
  expect(backend.all({ type: 'interactive', windowId: chat.windowId })).toHaveLength(1)
  expect((await backend.call('sync_state')).runs).toEqual([])
})

test('doctor passes, and names a remedy for each failure', async () => {
  const healthy = await rig.cli(['doctor'])
  expect(healthy.stdout.match(/^ok +\w+/gm).map((line) => line.split(/ +/)[1])).toEqual([
    'tmux',
    'claude',
    'curl',
    'hooks',
    'transcripts',
    'backend',
    'port',
  ])
  expect(healthy.code).toBe(0)

  await product.app.stop()
  const env = {
    ...backend.env,
    PROXY_TOKEN: 'wrong',
    CLAUDE_PATH: '~/no-claude',
    CLAUDE_PROXY_PORT: new URL(backend.url).port,
  }
  const { code, stdout } = await rig.cli(['doctor', '--json'], { env })
  const failed = JSON.parse(stdout).filter((check) => !check.ok)
  expect(code).toBe(1)
  expect(failed).toMatchObject([
    { name: 'claude', remedy: expect.stringContaining('install.sh') },
    { name: 'backend', found: expect.stringContaining('Token refused'), remedy: expect.any(String) },
    { name: 'port', remedy: expect.any(String) },
  ])
})

test('open works while the app is down, and the app finds the window', async () => {
  const terminal = cli(['open', '--', 'said while down'], { cwd: rig.folder('late'), env: { CLAUDE_PROXY_PORT: '0' } })
  await terminal.sees(/echo: said while down/)
  const { windows } = await product.start()
  const { windowId } = windows.find((window) => window.name === 'late')
  await backend.waitFor({ type: 'message', windowId, message: /echo: said while down/ })
  await backend.call('kill_window', { windowId })
  expect(await terminal.exited).toBe(0)
})
