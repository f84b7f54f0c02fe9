import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'
import { dial, HUB_TOKEN, messageEvent, SESSION, startHub, windowOf } from './rig'

let rig
let hub

beforeAll(async () => {
  rig = await createRig()
  hub = await startHub(rig)
})
afterAll(() => rig.close())

async function pair(state) {
  const device = await hub.addDevice('laptop')
  return { device, link: await hub.simulate(device, state) }
}

const idsIn = (peer) => peer.all({ type: 'message' }).map(({ message }) => message.id)
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index)
const ids = (from, to) => range(from, to).map((number) => `m${number}`)

test('a device is added, listed, renamed and revoked', async () => {
  const device = await hub.addDevice('  laptop ')
  const listed = async () => (await hub.get('/api/devices')).find(({ id }) => id === device.id)
  expect(device.connectionString).toBe(`${hub.url.replace('http', 'ws')}/api/gateway#token=${device.token}`)
  expect(await listed()).toEqual({ id: device.id, name: 'laptop', online: false, lastSeenAt: null })

  const link = await hub.simulate(device)
  const viewer = await hub.view(device)
  await hub.request('PATCH', `/api/devices/${device.id}`, { name: 'desk' })
  await viewer.waitFor({ type: 'device_state', name: 'desk' })
  expect(await listed()).toMatchObject({ name: 'desk', online: true, lastSeenAt: expect.any(Number) })

  await hub.request('DELETE', `/api/devices/${device.id}`)
  expect(await link.closed).toBe(4001)
  await viewer.closed
  expect(await listed()).toBeUndefined()
  expect(await hub.chatsOf(device)).toEqual([])
  for (let attempt = 0; attempt < 15; attempt++) await expect(hub.simulate(device)).rejects.toThrow('401')
})

test('a second connection replaces the first, and a connection test does not', async () => {
  const { device, link } = await pair()
  const headers = { authorization: `Bearer ${device.token}`, 'x-claude-proxy-probe': '1' }
  await (await dial(`${hub.url}/api/gateway`, headers)).closed
  await link.settled()

  await hub.simulate(device)
  expect(await link.closed).toBe(4000)
  expect(await hub.isOnline(device)).toBe(true)
})

test('each answer goes to the one that asked, even where ids are the same', async () => {
  const { device, link } = await pair()
  const [first, second] = [await hub.view(device), await hub.view(device)]
  link.on('event', ({ id, path }) => link.post({ type: 'directories', replyTo: id, path, dirs: [], recent: [] }))
  first.post({ type: 'list_directories', id: 1, path: '/first' })
  second.post({ type: 'list_directories', id: 1, path: '/second' })
  second.post({ type: 'list_directories', path: '/no-id' })
  await second.waitFor({ path: '/no-id' })

  expect(await hub.command(device, { type: 'list_directories', id: 1, path: '/rest' })).toMatchObject({
    status: 200,
    body: { type: 'directories', replyTo: 1, path: '/rest' },
  })
  expect(first.all({ type: 'directories' })).toMatchObject([{ replyTo: 1, path: '/first' }])
  expect(second.all({ type: 'directories' }).map(({ replyTo }) => replyTo)).toEqual([1, undefined])
})

test('a command that changes something keeps its id, and is told when the link ends under it', async () => {
  const { device, link } = await pair()
  const answer = hub.command(device, { type: 'interrupt', id: 'once', windowId: 'w1' })
  await link.waitFor({ type: 'interrupt', id: 'once' })
  link.socket.terminate()
  expect(await answer).toMatchObject({
    status: 503,
    body: { code: 'offline', error: expect.stringContaining('may have carried') },
  })
})

test('an answer that opens or closes a window reaches every viewer, unless it is an old one', async () => {
  const { device, link } = await pair()
  const viewer = await hub.view(device)
  const answers = {
    create_window: { type: 'window_ready', ...windowOf('w2') },
    kill_window: { type: 'window_closed', windowId: 'w2', reason: 'killed' },
  }
  link.on('event', ({ type, id }) => link.post({ ...answers[type], replyTo: id }))
  const create = { type: 'create_window', id: 'create', cwd: '/code/app' }
  for (const command of [create, { type: 'kill_window', windowId: 'w2' }, create]) await hub.command(device, command)
  await viewer.settled()
  expect(viewer.all({ windowId: 'w2' })).toEqual(Object.values(answers))
  expect((await hub.view(device)).state.windows).toEqual([windowOf('w1')])
})

test('bad commands are refused by the hub', async () => {
  const { device } = await pair()
  expect(await hub.command(device, { type: 'dance' })).toMatchObject({ status: 400, body: { code: 'unknown_command' } })
  expect((await hub.command(device, { type: 'interrupt' })).body.error).toContain('windowId')
  expect((await hub.command(device, { type: 'close_terminal', streamId: 's' })).body.error).toContain('WebSocket')
  expect((await hub.command(device, { type: 'send_message', windowId: 'w1', text: 'é'.repeat(6e5) })).status).toBe(413)
  expect((await hub.command({ id: 'nobody' }, { type: 'doctor' })).status).toBe(404)

  const viewer = await hub.view(device)
  viewer.socket.send('{"type":')
  await viewer.waitFor({ type: 'error', code: 'bad_request' })
  expect(await viewer.send('presence', { watching: 7 })).toMatchObject({ code: 'bad_request' })
})

test('a late viewer gets the current state without the device hearing of it', async () => {
  const { device, link } = await pair()
  const prompt = { promptId: 'p1', kind: 'permission', title: 'Run it?' }
  link.post({ type: 'window_ready', ...windowOf('w2') })
  link.post({ type: 'window_renamed', windowId: 'w2', name: 'api' })
  link.post({ type: 'status', windowId: 'w2', status: 'waiting' })
  link.post({ type: 'interactive', windowId: 'w2', prompt })
  link.post({ type: 'window_closed', windowId: 'w1', reason: 'killed' })
  for (const number of [1, 2, 3]) link.post(messageEvent('w2', number))
  await link.settled()

  const viewer = await hub.view(device, { cursors: { w2: 'after-1' } })
  expect(viewer.state.windows).toEqual([windowOf('w2', { name: 'api', status: 'waiting', prompt, cursor: 'after-3' })])
  link.post(messageEvent('w2', 4))
  await viewer.waitFor({ cursor: 'after-4' })
  expect(idsIn(viewer)).toEqual(ids(2, 4))
  expect(link.events).toHaveLength(1)
})

test("a message that comes before a viewer's cursors waits for them, but not for ever", async () => {
  const { device, link } = await pair()
  link.post(messageEvent('w1', 1))
  await link.settled()
  const open = () => dial(`${hub.url}/api/devices/${device.id}/ws`, { authorization: `Bearer ${HUB_TOKEN}` })
  const [silent, resuming] = [await open(), await open()]
  link.post(messageEvent('w1', 2))
  await link.settled()
  await resuming.call('sync_state', { cursors: { w1: '' } })
  await silent.waitFor({ cursor: 'after-2' })
  expect([idsIn(resuming), idsIn(silent)]).toEqual([['m1', 'm2'], ['m2']])
})

test('after SIGKILL the hub names its cursors, for closed windows too, and drops repeats', async () => {
  const { device, link } = await pair({ windows: [windowOf('w1'), windowOf('w2')] })
  expect(link.cursors).toEqual({ w1: '', w2: '' })
  for (const number of [1, 2]) link.post(messageEvent('w1', number))
  await link.settled()
  await hub.restart()

  const viewer = await hub.view(device)
  const again = await hub.simulate(device, { windows: [windowOf('w3')] })
  expect(again.cursors).toEqual({ w1: 'after-2', w2: '', w3: '' })
  for (const number of [2, 3]) again.post(messageEvent('w1', number))
  again.post(messageEvent('opened-and-closed-meanwhile', 9))
  await viewer.waitFor({ cursor: 'after-9' })
  expect(idsIn(viewer)).toEqual(['m3', 'm9'])
  expect(await hub.chatsOf(device)).toHaveLength(4)
})

test('SSE resumes with no message lost or doubled, over a restart and under load', async () => {
  const { device, link } = await pair()
  link.post(messageEvent('w1', 0))
  await link.settled()
  const first = await hub.listen(device)
  first.close()
  for (const number of range(1, 1000)) link.post(messageEvent('w1', number))
  await link.settled()
  await hub.restart()

  const again = await hub.simulate(device)
  for (const number of range(1001, 2000)) again.post(messageEvent('w1', number))
  const second = await hub.listen(device, first.lastId)
  expect(await second.waitFor({ cursor: 'after-2000' })).toMatchObject({ sseName: 'message' })
  expect([...idsIn(first), ...idsIn(second)]).toEqual(ids(1, 2000))
})

test('chats are read page by page while the device is offline, and can be forgotten', async () => {
  const { device, link } = await pair()
  for (const number of range(1, 130)) link.post(messageEvent('w1', number))
  const viewer = await hub.view(device)
  const asked = viewer.call('get_messages', { sessionId: SESSION })
  const { id: replyTo } = await link.waitFor({ type: 'get_messages' })
  link.post({ type: 'messages', replyTo, sessionId: SESSION, messages: [messageEvent('w1', 3).message], before: '77' })
  await asked
  await hub.unplug(device, link)

  const [chat] = await hub.chatsOf(device)
  expect(chat).toMatchObject({ title: 'app', agentWindowId: 'w1', agentWorkDir: '/code/app', agentSessionId: SESSION })
  expect(chat.updatedAt).toSatisfy((time) => Number.isInteger(time) && Math.abs(Date.now() - time) < 600_000)
  const read = async (query = '') => (await hub.get(`/api/chats/${chat.id}/messages${query}`)).map(({ id }) => id)
  expect(await read()).toEqual(ids(31, 130))
  expect(await read('?before=m31&limit=20')).toEqual(ids(11, 30))

  await viewer.waitFor({ type: 'device_state', online: false })
  const resumed = await viewer.call('get_messages', { sessionId: SESSION, before: '77' })
  expect(resumed.messages.map(({ id }) => id)).toEqual(ids(1, 2))
  const last = await viewer.call('get_messages', { sessionId: SESSION })
  const earlier = await viewer.call('get_messages', { sessionId: SESSION, before: last.before })
  expect([...earlier.messages, ...last.messages].map(({ id }) => id)).toEqual(ids(1, 130))
  expect(earlier.before).toBeUndefined()
  expect(await viewer.call('list_sessions')).toMatchObject({ sessions: [{ id: SESSION, title: 'app' }] })
  expect(await viewer.call('list_projects')).toMatchObject({ projects: [{ cwd: '/code/app', sessionCount: 1 }] })
  expect(await viewer.send('list_directories')).toMatchObject({ code: 'offline' })
  expect((await hub.command(device, { type: 'list_sessions' })).status).toBe(503)

  await hub.request('DELETE', `/api/chats/${chat.id}`)
  expect((await hub.request('GET', `/api/chats/${chat.id}/messages`)).status).toBe(404)
  expect((await hub.simulate(device)).cursors).toEqual({ w1: 'after-130' })
  expect(await hub.chatsOf(device)).toEqual([])
})

test('a terminal belongs to one viewer and ends with it', async () => {
  const { device, link } = await pair()
  link.on('event', ({ id }) => id && link.post({ type: 'ok', replyTo: id }))
  const [first, second] = [await hub.view(device), await hub.view(device)]
  for (const viewer of [first, second]) await viewer.call('open_mirror', { streamId: 'same', windowId: 'w1' })
  const [ofFirst, ofSecond] = link.all({ type: 'open_mirror' }).map(({ streamId }) => streamId)

  link.post({ type: 'terminal_output', streamId: ofFirst, data: 'for the first' })
  link.post({ type: 'terminal_output', streamId: ofSecond, data: 'for the second' })
  await second.waitFor({ type: 'terminal_output', streamId: 'same', data: 'for the second' })
  await first.settled()
  expect(first.all({ type: 'terminal_output' })).toMatchObject([{ data: 'for the first' }])

  first.post({ type: 'terminal_ack', streamId: 'same', length: 13 })
  await link.waitFor({ type: 'terminal_ack', streamId: ofFirst, length: 13 })
  first.socket.terminate()
  await link.waitFor({ type: 'close_terminal', streamId: ofFirst })
  expect(link.all({ type: 'close_terminal' })).toHaveLength(1)
})

test('a followed session reaches its followers alone, and is let go with them', async () => {
  const { device, link } = await pair()
  link.on('event', ({ id }) => id && link.post({ type: 'ok', replyTo: id }))
  const [follower, other] = [await hub.view(device), await hub.view(device)]
  await follower.call('follow_session', { sessionId: SESSION })
  await other.call('unfollow_session', { sessionId: SESSION })
  link.post({ type: 'session_message', sessionId: SESSION, message: messageEvent('w1', 1).message })
  await follower.waitFor({ type: 'session_message' })
  await other.settled()
  expect(other.all({ type: 'session_message' })).toEqual([])
  expect(link.all({ type: 'unfollow_session' })).toEqual([])

  follower.socket.terminate()
  await link.waitFor({ type: 'unfollow_session', sessionId: SESSION })
})
