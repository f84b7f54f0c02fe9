import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { events } from '../../main/protocol'
import { createRig } from '../rig'
import { dial, HUB_TOKEN, messageEvent, startHub, windowOf } from './rig'

let rig
let hub
let bystander
let count = 0

async function pair(name) {
  const device = await hub.addDevice(name)
  return { device, link: await hub.simulate(device), viewer: await hub.view(device) }
}

/** A message of another device still gets through. */
async function bystanderWorks() {
  bystander.link.post(messageEvent('w1', ++count))
  await bystander.viewer.waitFor({ cursor: `after-${count}` })
}

beforeAll(async () => {
  rig = await createRig()
  hub = await startHub(rig)
  bystander = await pair('bystander')
})
afterEach(bystanderWorks)
afterAll(() => rig.close())

test("a device's token opens the gateway and nothing else", async () => {
  const { id, token } = await hub.addDevice('laptop')
  const routes = Object.entries((await hub.get('/docs/json')).paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, { security }]) => ({ path, method, security })))
    .filter(({ security }) => !security)
  expect(routes.length).toBeGreaterThan(12)
  for (const { path, method } of routes) {
    const { status } = await hub.request(method.toUpperCase(), path.replace('{id}', id), undefined, token)
    expect([401, 429], `${method} ${path}`).toContain(status)
  }
  await expect(hub.view({ id }, { token })).rejects.toThrow(/401|429/)
  await expect(hub.simulate({ token: HUB_TOKEN })).rejects.toThrow('401')
})

test('a foreign Origin or Host is refused', async () => {
  const url = `${hub.url}/api/devices/${bystander.device.id}/ws`
  const authorization = `Bearer ${HUB_TOKEN}`
  await expect(dial(url, { authorization, origin: 'https://other.example' })).rejects.toThrow('403')
  await expect(dial(url, { authorization, host: 'other.example' })).rejects.toThrow('403')
})

test("a device that uses another's ids touches only its own data", async () => {
  const { link } = await pair('laptop')
  const asked = bystander.viewer.send('interrupt', { id: 'theirs', windowId: 'w1' })
  await bystander.link.waitFor({ id: 'theirs' })
  link.post({ type: 'error', replyTo: 'theirs', code: 'internal', message: 'not theirs' })
  link.post(messageEvent('w1', count + 1, 'not theirs'))
  link.post({ type: 'window_closed', windowId: 'w1', reason: 'killed' })
  await link.settled()

  bystander.link.post({ type: 'ok', replyTo: 'theirs' })
  expect(await asked).toMatchObject({ type: 'ok' })
  await bystanderWorks()
  const [chat] = await hub.chatsOf(bystander.device)
  expect(chat.closedAt).toBeNull()
  expect(JSON.stringify([bystander.viewer.events, await hub.get(`/api/chats/${chat.id}/messages`)])).not.toContain(
    'not theirs',
  )
})

test('malformed, too deep and oversized frames are dropped, and the link stays up', async () => {
  const { link, viewer } = await pair('laptop')
  const typed = fc.tuple(fc.constantFrom(...Object.keys(events), '__proto__', 'a\nb'), fc.object())
  const frames = fc.oneof(
    fc.string(),
    fc.json(),
    typed.map(([type, fields]) => JSON.stringify({ ...fields, type })),
  )
  for (const frame of fc.sample(frames, { seed: 7, numRuns: 500 })) link.socket.send(frame)
  link.socket.send('{"type":"ok","replyTo":{"toString":1}}')
  const deep = `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`
  const prompt = `{"promptId":"p","kind":"permission","title":"t","tool":{"name":"T","input":${deep}}}`
  link.socket.send(`{"type":"interactive","windowId":"w1","prompt":${prompt}}`)
  link.post(messageEvent('w1', 1, 'x'.repeat(33 * 1024 * 1024)))
  link.post(messageEvent('w1', 2))

  await viewer.waitFor({ cursor: 'after-2' })
  expect(viewer.all({ type: /^(message|interactive)$/ })).toHaveLength(1)
  expect(viewer.all({ type: 'error', message: /cannot read/ })).toHaveLength(1)
})

test('a frame far past the limit, or a state without end, costs that device its link', async () => {
  const { link, device } = await pair('laptop')
  link.socket.send(Buffer.alloc(65 * 1024 * 1024))
  await link.closed
  const again = await hub.simulate(device)
  for (let number = 0; number < 1100; number++) again.post({ type: 'window_ready', ...windowOf(`w${number}`) })
  expect(await again.closed).toBe(1008)
})

test('a flood does not hold up other devices, and loses nothing', async () => {
  const { link, viewer } = await pair('flood')
  for (let number = 1; number <= 10_000; number++) link.post(messageEvent('w1', number))
  await viewer.waitFor({ cursor: 'after-1' })
  for (let round = 0; round < 20; round++) await bystanderWorks()
  expect(viewer.all({ type: 'message' }).length).toBeLessThan(10_000)
  await viewer.waitFor({ cursor: 'after-10000' })
  expect(viewer.all({ type: 'message' })).toHaveLength(10_000)
})

test("one viewer's flood of commands is refused, and another's get through", async () => {
  const { link, viewer, device } = await pair('laptop')
  for (let id = 0; id < 300; id++) viewer.post({ type: 'doctor', id })
  await viewer.waitFor({ replyTo: 299, code: 'too_many' })
  ;(await hub.view(device)).post({ type: 'list_projects' })
  await link.waitFor({ type: 'list_projects' })
})

test('a viewer that stops reading is cut, and the others get everything', async () => {
  const { link, viewer, device } = await pair('laptop')
  const stalled = await hub.view(device)
  stalled.socket.pause()
  for (let number = 1; number <= 90; number++) {
    const arrived = viewer.next({ type: 'message_delta' })
    link.post({ type: 'message_delta', windowId: 'w1', text: 'x'.repeat(1024 * 1024) })
    await arrived
  }
  stalled.socket.resume()
  await stalled.closed
  expect(stalled.all({ type: 'message_delta' }).length).toBeLessThan(90)
})

test('no token and no terminal output is written down, and the files are private', async () => {
  const { link, viewer, device } = await pair('laptop')
  viewer.post({ type: 'open_shell', streamId: 's', cwd: '/', cols: 80, rows: 24 })
  link.post({ type: 'terminal_output', streamId: (await link.next({ type: 'open_shell' })).streamId, data: 'hunter2' })
  await viewer.waitFor({ data: 'hunter2' })

  const home = hub.env.CLAUDE_PROXY_HOME
  const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name))
  for (const path of paths.filter((path) => statSync(path).isFile())) {
    const contents = readFileSync(path)
    for (const secret of [device.token, HUB_TOKEN, 'hunter2']) expect(contents.includes(secret), path).toBe(false)
  }
  expect(statSync(hub.folder).mode & 0o077).toBe(0)
  expect(hub.process.output()).not.toContain('sign-in/')
})
