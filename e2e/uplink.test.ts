import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { retryDelay } from '../main/uplink'
import { apiClient } from './api/client'
import { createRig, startBackend } from './rig'
import { startRelay } from './rig/relay'

let rig, backend, relay, local, proxy
const tunnels = []

const link = (state, reason = /.*/) => local.next({ type: 'link', state, reason })
async function change(settings, state, reason) {
  const changed = link(state, reason)
  await local.call('update_settings', settings)
  return changed
}

beforeAll(async () => {
  rig = await createRig()
  backend = await startBackend()
  relay = await startRelay(backend.server.address().port)
  // It notes each tunnel that is asked for, and opens none.
  proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url)
    socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  for (const close of [backend.close, relay.close, () => proxy.close()]) rig.onClose(close)
  const app = await rig.start({ env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` } })
  local = await apiClient(app.url).peer()
})
afterAll(() => rig.close())

test('the delay doubles from 1 s to 30 s, with jitter', () => {
  expect([0, 1, 2, 5, 2000].map((failures) => retryDelay(failures, 0))).toEqual([1000, 2000, 4000, 30_000, 30_000])
  expect(retryDelay(0, 1)).toBe(800)
})

test('a wrong token shows as refused, and plain ws:// leaves the machine only when allowed', async () => {
  expect((await local.call('sync_state')).link.state).toBe('unconfigured')
  await change({ serverUrl: backend.url, proxyToken: 'wrong' }, 'refused', /Token refused/)
  await change({ serverUrl: 'backend.invalid' }, 'refused', /must be a URL/)
  await change({ serverUrl: 'ws://backend.invalid' }, 'refused', /unencrypted/)
  expect(tunnels).toEqual([])
  await change({ serverUrl: ' HTTPS://backend.invalid/gateway ' }, 'offline', /502/)
  expect(tunnels[0]).toBe('backend.invalid:443')
})

test('connect saves only what works, and disconnect drops the link', async () => {
  const url = `ws://127.0.0.1:${relay.port}`
  expect(await rig.cli(['connect', `${url}#token=wrong`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing was changed'),
  })
  const hello = backend.next({ hello: true })
  expect((await rig.cli(['connect', `"${url}#token=${backend.token}"`])).code).toBe(0)
  expect(await hello).toMatchObject({ type: 'sync_state', windows: [], device: { platform: process.platform } })
  expect((await backend.send('get_api_access')).code).toBe('forbidden')
  expect(JSON.stringify(await backend.call('get_settings'))).not.toContain(backend.token)

  const dropped = once(backend.socket, 'close')
  await rig.cli(['disconnect'])
  await dropped
  await change({ connect: true }, 'connected')
})

test('a machine whose token another has taken says so, and waits to be connected again', async () => {
  const replaced = link('refused', /Another machine/)
  backend.socket.close(4000)
  await replaced
  await change({ connect: false }, 'off')
  await change({ connect: true }, 'connected')
})

test('a link that goes silent is dropped and dialled again', async () => {
  const silent = local.next({ type: 'link', reason: /silent for 20 seconds/ }, { timeout: 90_000 })
  relay.stall()
  await silent
  const again = backend.next({ hello: true })
  relay.stall(false)
  await again
})
