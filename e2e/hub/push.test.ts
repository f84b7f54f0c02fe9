import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'
import { startPushService } from './push-service'
import { HUB_TOKEN, messageEvent, startHub, windowOf } from './rig'

let rig
let hub
let service

beforeAll(async () => {
  rig = await createRig()
  service = await startPushService(rig)
  hub = await startHub(rig, { env: service.env })
  await hub.request('POST', '/api/push', service.subscription('phone'))
})
afterAll(() => rig.close())

const promptOf = (title) => ({ promptId: title, kind: 'permission', title })
const ask = (link, title, windowId = 'w1') => link.post({ type: 'interactive', windowId, prompt: promptOf(title) })

async function pair(state) {
  const device = await hub.addDevice('laptop')
  return { device, link: await hub.simulate(device, state) }
}

test('a prompt and the end of a turn are pushed, signed and encrypted, with the route of their chat', async () => {
  const { device, link } = await pair()
  link.post({ type: 'status', windowId: 'w1', status: 'thinking' })
  ask(link, 'Run the tests?')
  expect(await service.waitFor({ body: 'Run the tests?' })).toMatchObject({
    title: 'app needs you on laptop',
    route: `#/d/${device.id}/w/w1`,
    signer: (await hub.get('/api/push')).key,
  })
  link.post({ type: 'interactive_closed', windowId: 'w1', promptId: 'Run the tests?' })
  link.post(messageEvent('w1', 1, 'All green.'))
  link.post({ type: 'status', windowId: 'w1', status: 'idle' })
  await service.waitFor({ title: 'app finished on laptop', body: 'All green.' })
})

test('a real machine, paired by `claude-proxy connect`, has its prompt and its reply pushed', async () => {
  const device = await hub.addDevice('real')
  await rig.start()
  expect(await rig.cli(['connect', device.connectionString])).toMatchObject({ code: 0 })
  await expect.poll(() => hub.isOnline(device)).toBe(true)
  const viewer = await hub.view(device)
  const { windowId } = await viewer.openWindow({ cwd: rig.folder() })
  await viewer.call('send_message', { windowId, text: 'do:tool Bash {"command":"touch made; echo done"}' })
  await service.waitFor({ title: 'app needs you on real', body: /touch made/ })
  const { prompt } = await viewer.waitFor({ type: 'interactive' })
  await viewer.call('answer', { promptId: prompt.promptId, decision: 'allow' })
  await service.waitFor({ title: 'app finished on real', body: 'tool said: done' })
})

test('only a person who has that chat on screen mutes it', async () => {
  const { device, link } = await pair({ windows: [windowOf('w1'), windowOf('w2')] })
  const viewer = await hub.view(device)
  ask(link, 'connected only')
  await service.waitFor({ body: 'connected only' })

  await viewer.call('presence', { watching: 'w1' })
  ask(link, 'on screen')
  ask(link, 'another window', 'w2')
  await service.waitFor({ body: 'another window' })
  await viewer.call('presence', { watching: null })
  ask(link, 'looked away')
  await service.waitFor({ body: 'looked away' })
  expect(service.all({ body: 'on screen' })).toEqual([])
})

test('a prompt that opened during an outage is pushed, and a known one is not pushed again', async () => {
  const known = windowOf('w1', { prompt: promptOf('known') })
  const { device } = await pair({ windows: [known] })
  await service.waitFor({ body: 'known' })
  await hub.restart()
  await hub.simulate(device, { windows: [known, windowOf('w2', { prompt: promptOf('meanwhile') })] })
  await service.waitFor({ body: 'meanwhile' })
  expect(service.all({ body: 'known' })).toHaveLength(1)
})

test('push ends for a browser that is signed out, and for a subscription that is gone', async () => {
  const { secret } = (await hub.request('POST', '/api/sign-in', { token: HUB_TOKEN })).body
  await hub.request('POST', '/api/push', service.subscription('lost'), secret)
  await hub.request('POST', '/api/push', service.subscription('gone'))
  const { link } = await pair()
  ask(link, 'before')
  for (const to of ['lost', 'gone', 'phone']) await service.waitFor({ body: 'before', to })

  const [{ id }] = await hub.get('/api/browsers')
  await hub.request('DELETE', `/api/browsers/${id}`)
  for (const title of ['after', 'later']) {
    ask(link, title)
    await service.waitFor({ body: title, to: 'phone' })
  }
  expect(service.all({ body: 'after' })).toHaveLength(1)
})

test('a subscription needs https and real keys', async () => {
  const { endpoint, keys } = service.subscription('bad')
  const refusal = async (body) => (await hub.request('POST', '/api/push', body)).body.error
  expect(await refusal({ endpoint: endpoint.replace('https', 'http'), keys })).toContain('https')
  expect(await refusal({ endpoint, keys: { ...keys, auth: 'short' } })).toContain('16 bytes')
})
