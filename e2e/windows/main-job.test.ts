import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'

let rig, backend, app, window, windowId

beforeAll(async () => {
  rig = await createRig()
  ;({ backend, app } = await rig.startWithBackend({ STRAY: 'kept' }))
  window = await backend.openWindow({
    cwd: rig.folder('my proj_a.b/проект'),
    chatId: 'chat-1',
    name: '#(touch pwned) $HOME;',
  })
  windowId = window.windowId
})
afterAll(() => rig.close())

test('a backend gets the reply, the statuses and the status line of the real CLI', async () => {
  expect(window).toMatchObject({ chatId: 'chat-1', cwd: rig.folder('my proj_a.b/проект') })
  const from = backend.events.length
  const { deliveryId, state } = await backend.call('send_message', { windowId, text: 'Привет, Claude' })
  expect(state).toBe('queued')
  await backend.waitFor({ type: 'status', status: 'idle' }, { from })

  const seen = backend.events.slice(from).filter(({ type }) => ['delivery', 'message', 'status'].includes(type))
  expect(seen).toMatchObject([
    { type: 'delivery', state: 'queued' },
    { type: 'delivery', state: 'accepted', deliveryId },
    { type: 'status', status: 'thinking' },
    { type: 'message', deliveryId, message: { role: 'user', blocks: [{ text: 'Привет, Claude' }] } },
    {
      type: 'message',
      sessionId: window.sessionId,
      message: { role: 'assistant', blocks: [{ text: 'echo: Привет, Claude' }] },
    },
    { type: 'status', status: 'idle' },
  ])
  const line = await backend.waitFor((event) => event.type === 'status_line' && event.contextPercent > 0)
  expect(line).toMatchObject({ project: 'проект', model: expect.stringMatching(/^Opus/), permissionMode: 'default' })
  expect(line.costUsd).toBeGreaterThan(0)
  expect(JSON.parse(readFileSync(join(rig.stateDir, 'session_map.json'), 'utf8'))).toEqual({
    [windowId]: window.sessionId,
  })
})

test('the window is 120×40, its name is only text, and Claude has our environment without our tokens', async () => {
  const listed = await rig.tmux(
    'list-windows',
    '-t',
    'claude-proxy',
    '-F',
    '#{window_width}x#{window_height} #{window_name}',
  )
  expect(listed.replace('\\$', '$')).toBe('120x40 #(touch pwned) $HOME;\n')
  await backend.call('send_command', { windowId, command: '!env' })
  const { message } = await backend.waitFor({ type: 'message', message: { kind: 'command_output' } })
  expect(message.blocks[0].text).toContain('STRAY=kept')
  expect(message.blocks[0].text + (await rig.tmux('show-environment', '-g'))).not.toMatch(/token-for-tests/)
})

test('a reply streams, with thinking and tools as blocks', async () => {
  const from = backend.events.length
  await backend.call('send_message', { windowId, text: 'do:slow 4 150' })
  await backend.waitFor({ type: 'message', message: /line 4/ })
  const deltas = backend.events
    .slice(from)
    .filter((event) => event.type === 'message_delta' && event.text.includes('line'))
  expect(deltas.length).toBeGreaterThan(0)
  expect('line 1\nline 2\nline 3\nline 4\n').toContain(deltas.map((event) => event.text).join(''))

  await backend.call('send_message', { windowId, text: 'do:think' })
  await backend.waitFor({ type: 'message', message: { blocks: [{ type: 'thinking', text: 'Let me think.' }] } })
  await backend.call('send_message', { windowId, text: 'do:tool Bash {"command":"echo from-the-tool"}' })
  await backend.waitFor({ type: 'status', status: 'tool_use', detail: 'Bash' })
  const use = await backend.waitFor({ type: 'message', message: { blocks: [{ type: 'tool_use', name: 'Bash' }] } })
  const result = await backend.waitFor({ type: 'message', message: { blocks: [{ type: 'tool_result' }] } })
  expect(result.message.blocks).toEqual([
    { type: 'tool_result', toolUseId: use.message.blocks[0].id, text: 'from-the-tool', isError: false },
  ])
})

test('commands are captured, from a dialog and from the transcript', async () => {
  expect((await backend.call('send_command_capture', { windowId, command: '/cost' })).output).toMatch(/cost:\s+\$/i)
  expect((await backend.call('send_command_capture', { windowId, command: '!sleep 2; echo captured' })).output).toBe(
    'captured',
  )
  expect((await backend.call('send_command_capture', { windowId, command: '/nosuch' })).output).toContain(
    'Unknown command',
  )
  expect(backend.all({ type: 'interactive' })).toEqual([])
})

test('keys, screenshots and the permission mode', async () => {
  for (const key of ['h', ';', 'я', 'Space', '-', 'x', 'backspace']) await backend.call('send_key', { windowId, key })
  const screenshot = () => backend.call('request_screenshot', { windowId })
  await expect.poll(async () => (await screenshot()).text).toMatch(/^❯ h;я -$/m)
  expect(await screenshot()).toMatchObject({ cols: 120, rows: 40, ansi: expect.stringContaining('\x1b[') })
  await backend.call('send_key', { windowId, key: 'Ctrl+U' })

  await backend.call('set_permission_mode', { windowId, permissionMode: 'plan' })
  await backend.waitFor({ type: 'status_line', permissionMode: 'plan' })
  const refused = await backend.send('set_permission_mode', { windowId, permissionMode: 'bypassPermissions' })
  expect(refused.message).toContain('does not offer')
  expect((await backend.call('sync_state')).windows[0].statusLine.permissionMode).toBe('plan')
})

test('bad input gets an error that names the cause, and the link stays up', async () => {
  const errorFor = async (frame) => {
    const error = backend.next({ type: 'error' })
    backend.socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame))
    const { code, message } = await error
    return `${code}: ${message}`
  }
  expect(await errorFor('{"type":')).toMatch(/^bad_request: .*not JSON/)
  expect(await errorFor('null')).toMatch(/^bad_request/)
  expect(await errorFor({ type: 'constructor' })).toMatch(/^unknown_command/)
  expect(await errorFor({ type: 'send_message', windowId })).toMatch(/^bad_request: .*`text`/)
  expect(await errorFor({ type: 'send_message', windowId: 7, text: 'hi' })).toMatch(/^unknown_window: .* 7 /)
  expect(await errorFor({ type: 'send_message', windowId, text: 'é'.repeat(600_000) })).toMatch(/^too_large/)
  expect(await errorFor(`"${'x'.repeat(33 * 1024 * 1024)}"`)).toMatch(/^too_large/)
  expect(await errorFor({ type: 'send_key', windowId, key: 'Hello' })).toMatch(/^bad_request: "Hello" is not a key/)
  expect(await errorFor({ type: 'create_window', cwd: '~/nowhere' })).toMatch(/^missing_folder: .*nowhere/)
  const resumeSessionId = '00000000-0000-4000-8000-000000000000'
  expect(await errorFor({ type: 'create_window', cwd: '~', resumeSessionId })).toMatch(/^not_found/)
  const files = [{ url: `${app.url}/api/nothing`, name: 'a.png' }]
  expect(await errorFor({ type: 'send_message', windowId, text: 'hi', files })).toMatch(/^download_failed/)
  await backend.waitFor({ type: 'delivery', state: 'failed', reason: /answered 404/ })
  expect(backend.all({ hello: true })).toHaveLength(1)
})

test('a failed launch explains itself', async () => {
  const failed = await backend.call('create_window', { cwd: rig.folder(), args: ['--no-such-flag'] })
  const closed = await backend.waitFor({ type: 'window_closed', windowId: failed.windowId })
  expect(closed).toMatchObject({ reason: 'exited', exitCode: 1, screen: expect.stringContaining('--no-such-flag') })
})

test('a killed window can be resumed, without its old messages coming as new', async () => {
  expect(await backend.call('create_window', { cwd: window.cwd, resumeSessionId: window.sessionId })).toMatchObject({
    windowId,
  })
  expect(await backend.call('kill_window', { windowId })).toMatchObject({ type: 'window_closed', reason: 'killed' })
  expect(backend.all({ type: 'window_closed', windowId })).toHaveLength(1)
  const { sessions } = await backend.call('list_sessions', { cwd: window.cwd })
  const resumed = await backend.call('create_window', { cwd: window.cwd, resumeSessionId: sessions[0].id })
  await backend.call('send_message', { windowId: resumed.windowId, text: 'again' })
  await backend.waitFor({ type: 'message', windowId: resumed.windowId, message: { role: 'assistant' } })
  expect(backend.all({ type: 'message', windowId: resumed.windowId })).toHaveLength(2)
  expect(JSON.stringify(rig.requests.at(-1))).toContain('Привет, Claude')

  await backend.call('send_command', { windowId: resumed.windowId, command: '/exit' })
  expect(await backend.waitFor({ type: 'window_closed', windowId: resumed.windowId })).toMatchObject({
    reason: 'exited',
    exitCode: 0,
  })
})

test('a second core names the process that has the state folder', async () => {
  expect(await rig.cli(['start', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`process ${app.pid}`),
  })
  expect(readFileSync(join(rig.stateDir, 'logs/claude-proxy.log'), 'utf8')).toMatch(/window_ready/)
  expect(readFileSync(join(rig.stateDir, 'logs/claude-proxy.log'), 'utf8')).not.toMatch(/token-for-tests|Привет/)
})
