import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { bash, startWindows, textOf } from './helpers'

let product, rig, backend, chat

const since = (from) =>
  backend.events.slice(from).filter((event) => event.type === 'message' && event.windowId === chat.windowId)
const reply = (text, options) =>
  chat.waitFor({ type: 'message', message: { role: 'assistant', blocks: [{ text: `echo: ${text}` }] } }, options)
const hasRead = async () => {
  const { cursor } = since(0).at(-1)
  const saved = () => Object.values(product.stateFile('cursors.json').data)[0].cursors[chat.windowId]
  await expect.poll(saved).toBe(cursor)
}

beforeAll(async () => {
  product = await startWindows()
  ;({ rig, backend } = product)
  chat = await product.open()
  await chat.say('hello')
})
afterAll(() => rig.close())

test('what is said while the app is dead arrives afterwards, in order, through two /clears', async () => {
  await hasRead()
  await product.app.stop('SIGKILL')
  const from = backend.events.length
  for (const text of ['one', '/clear', 'two', '/clear', 'three']) {
    await chat.deskSays(text)
    if (text === '/clear') await expect.poll(chat.screen).not.toContain('echo:')
    else await chat.sees(new RegExp(`echo: ${text}.*done`, 's'))
  }
  const { windows } = await product.start()
  expect(windows).toMatchObject([{ windowId: chat.windowId, status: 'idle' }])
  expect(windows[0].sessionId).not.toBe(chat.sessionId)
  await reply('three')
  expect(since(from).map(textOf)).toEqual([
    'one',
    'echo: one',
    '/clear',
    'two',
    'echo: two',
    '/clear',
    'three',
    'echo: three',
  ])
})

test("the backend's cursors win, and reach back across /clear", async () => {
  const all = since(0)
  const hello = backend.next({ hello: true })
  backend.socket.terminate()
  await hello
  const from = backend.events.length
  await backend.call('sync_state', { cursors: { [chat.windowId]: all[0].cursor, gone: 'nonsense' } })
  await reply('three', { from })
  expect(since(from).map((event) => event.message.id)).toEqual(all.slice(1).map((event) => event.message.id))
})

test('a window follows /compact and /resume, and a claude -p inside it does not steal it', async () => {
  await chat.call('send_command', { command: '/compact' })
  await chat.waitFor({ type: 'message', message: { kind: 'compaction' } })
  await chat.say('after compact')
  const from = backend.events.length
  await chat.call('send_command', { command: `/resume ${chat.sessionId}` })
  await chat.waitFor({ type: 'session_changed', sessionId: chat.sessionId }, { from })
  await chat.say('after resume')
  expect(
    since(from)
      .filter((event) => !event.message.kind)
      .map(textOf),
  ).toEqual(['after resume', 'echo: after resume'])

  expect((await chat.call('send_command_capture', { command: '!claude -p nested' })).output).toContain('echo: nested')
  expect(await chat.say('still here')).toMatchObject({ sessionId: chat.sessionId })
})

test('a queued message, a used id and an open prompt survive kill -9', async () => {
  const prompt = await chat.provoke(bash('touch survived.txt'))
  await chat.send('queued before the crash', { id: 'queued' })
  await chat.call('rename_window', { id: 'rename', name: 'first name' })
  await chat.call('rename_window', { name: 'second name' })
  const hello = backend.next({ hello: true })
  backend.socket.terminate()
  await backend.waitFor({ type: 'interactive', prompt }, { from: backend.events.indexOf(await hello) })

  await product.app.stop('SIGKILL')
  const again = chat.next({ type: 'interactive' })
  const { deliveries, windows } = await product.start()
  expect(deliveries.at(-1)).toMatchObject({ deliveryId: 'queued', state: 'queued' })
  expect(windows[0].status).toBe('waiting')
  await chat.call('rename_window', { id: 'rename', name: 'first name' })
  expect((await chat.state()).name).toBe('second name')
  const { prompt: dialog } = await again
  expect(dialog).toMatchObject({ kind: 'dialog', screen: expect.stringContaining('touch survived.txt') })
  expect(existsSync(join(rig.folder(), 'survived.txt'))).toBe(false)
  await backend.call('answer', { promptId: dialog.promptId, option: dialog.options.indexOf('Yes') })
  await chat.waitFor({ type: 'message', deliveryId: 'queued' })
  await chat.idle()
  expect(existsSync(join(rig.folder(), 'survived.txt'))).toBe(true)
})

test('a crash between the paste and its Enter neither loses nor repeats the message', async () => {
  await rig.tmux(
    'set-hook',
    '-g',
    'after-paste-buffer',
    `set-hook -gu after-paste-buffer ; run-shell 'kill -9 ${product.app.pid}'`,
  )
  await chat.send('cut in half', { id: 'half' })
  await chat.sees(/^❯ cut in half$/m)
  await product.start()
  await chat.waitFor({ type: 'message', deliveryId: 'half' })
  await chat.idle()
  expect(rig.prompts().filter((prompt) => prompt.includes('cut in half'))).toEqual(['cut in half'])
})

test('after tmux dies a window is stopped, and the next message brings it back under its id', async () => {
  await chat.call('set_permission_mode', { permissionMode: 'acceptEdits' })
  const unused = await product.open()
  const [stopped, pid] = [chat.next({ type: 'status', status: 'stopped' }), await chat.pid()]
  await rig.tmux('kill-server')
  await stopped
  await chat.waitFor({ type: 'error', code: 'tmux_failed' })
  expect((await backend.send('send_key', { windowId: chat.windowId, key: 'Enter' })).code).toBe('window_stopped')

  // A new server reuses the old pane ids.
  await rig.tmux('new-session', '-d', '-s', 'unrelated', 'cat')
  const from = backend.events.length
  await chat.say('back again')
  expect(await chat.pid()).not.toBe(pid)
  expect(since(from).map(textOf)).toEqual(['back again', 'echo: back again'])
  expect(JSON.stringify(rig.requests.at(-1))).toContain('still here')
  expect((await chat.state()).statusLine.permissionMode).toBe('acceptEdits')
  await unused.call('revive_window')
  await unused.idle()
  await unused.call('kill_window')
  expect(await rig.tmux('capture-pane', '-p', '-t', 'unrelated:')).toMatch(/^\s*$/)
})

test('a person who detaches every other client does not stop the window', async () => {
  await rig.tmux('detach-client', '-s', 'claude-proxy')
  const from = backend.events.length
  await chat.say('still attached')
  expect(backend.events.slice(from).filter((event) => event.status === 'stopped')).toEqual([])
})

test('damaged state files are set aside and reported, and the window is found again', async () => {
  await product.app.stop()
  for (const name of ['windows.json', 'cursors.json', 'config.json'])
    writeFileSync(join(rig.stateDir, name), '{"version":1,"da')
  writeFileSync(join(rig.stateDir, 'outbox.jsonl'), 'junk\n', { flag: 'a' })
  const { windows, notices, deliveries } = await product.start()
  expect(windows).toMatchObject([{ windowId: chat.windowId, status: 'idle' }])
  expect(notices.map((notice) => notice.message)).toEqual(Array(4).fill(expect.stringContaining('was damaged')))
  expect(readdirSync(rig.stateDir).filter((name) => name.includes('.damaged-'))).toHaveLength(4)
  expect(deliveries.map((delivery) => delivery.deliveryId)).toContain('half')
  await chat.say('after the damage')
})

test('without hooks, a window says so and carries on from the transcript and the screen', async () => {
  rmSync(join(rig.stateDir, 'claude-proxy-hook.sh'))
  await chat.call('set_permission_mode', { permissionMode: 'default' })
  await chat.say('do:slow 10 200')
  await chat.say('with no hooks')
  await backend.waitFor({ type: 'notices', notices: /hooks are not arriving/ })
  expect((await backend.call('doctor')).checks.find((check) => check.name === 'hooks')).toMatchObject({ ok: false })

  const prompt = await chat.provoke(bash('touch hookless.txt'))
  await backend.call('answer', { promptId: prompt.promptId, option: 0 })
  await expect.poll(() => existsSync(join(rig.folder(), 'hookless.txt'))).toBe(true)
  await chat.idle()
  await chat.call('send_command', { command: '/clear' })
  await chat.say('in a new session')
  expect((await chat.state()).sessionId).not.toBe(chat.sessionId)
})

test("claude-cli-proxy's windows are imported once, under their numbers", async () => {
  const { sessionId: finished } = await chat.state()
  await chat.call('kill_window')
  await product.app.stop()
  rmSync(join(rig.stateDir, 'windows.json'))
  const live = '11111111-1111-4111-8111-111111111111'
  await rig.tmux('new-session', '-d', '-s', 'claude-proxy', '-c', rig.folder(), `claude --session-id ${live}; exec sh`)
  await expect.poll(() => rig.tmux('capture-pane', '-p', '-t', 'claude-proxy:')).toContain('manual mode')
  writeFileSync(join(rig.stateDir, 'session_map.json'), `\ufeff{"3": "${finished}",\r\n"4": "${live}"}`)

  const { windows } = await product.start()
  expect(windows).toMatchObject([
    { windowId: '3', sessionId: finished, status: 'stopped', cwd: rig.folder() },
    { windowId: '4', sessionId: live, status: 'idle' },
  ])
  for (const window of windows) await (await product.use(window)).say(`to number ${window.windowId}`)
  expect(readFileSync(join(rig.stateDir, 'session_map.json'), 'utf8')).toContain(finished)
})
