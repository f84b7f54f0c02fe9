import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'libsql'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'
import { dial, messageEvent, startHub } from './rig'

let rig

beforeAll(async () => {
  rig = await createRig()
})
afterAll(() => rig.close())

test('with nothing set, and neither tmux nor Claude, it makes a token and gives one-time links', async () => {
  const hub = await startHub(rig, { name: 'bare', env: { HUB_TOKEN: '', PATH: '/nowhere' } })
  const run = (...args) => rig.cli(['hub', ...args], { env: hub.env })
  expect((await hub.request('GET', '/api/devices', undefined, (await run('token')).stdout.trim())).status).toBe(200)

  const [page, code] = (await run('token', '--link')).stdout.trim().split('#/sign-in/')
  expect(page).toBe(`${hub.url}/agent/`)
  expect((await hub.request('POST', '/api/sign-in', { code })).status).toBe(200)
  expect((await hub.request('POST', '/api/sign-in', { code })).status).toBe(401)
  for (const path of ['/', '/agent']) expect((await fetch(hub.url + path)).url).toBe(page)

  expect((await run('--port', '0')).stderr).toContain('Another hub uses')
  await hub.stop('SIGKILL')
  expect(await run('token', '--link')).toMatchObject({ code: 1, stderr: expect.stringContaining('No hub is running') })
})

test('PUBLIC_URL, as people write it in .env, is allowed and is in every address that the hub gives out', async () => {
  mkdirSync(join(rig.home, 'public'))
  writeFileSync(join(rig.home, 'public/.env'), '\ufeffPUBLIC_URL = "HTTPS://Hub.Example.com/agent/"\r\n')
  const hub = await startHub(rig, { name: 'public' })
  const { connectionString, token } = await hub.addDevice('laptop')
  expect(connectionString).toMatch(/^wss:\/\/hub\.example\.com\/api\/gateway#/)
  expect(await hub.signInLink()).toMatch(/^https:\/\/hub\.example\.com\/agent\/#/)
  expect((await hub.request('POST', '/api/files', 'text')).body.url).toMatch(/^https:\/\/hub\.example\.com\/api/)
  await dial(`${hub.url}/api/gateway`, { authorization: `Bearer ${token}`, host: 'hub.example.com' })

  const { stderr } = await rig.cli(['hub', '--port', '0'], { env: { PUBLIC_URL: 'https://example.com/claude' } })
  expect(stderr).toContain('has the path /claude')
})

test('a backup taken while it runs opens, and a newer or damaged database is left alone', async () => {
  const hub = await startHub(rig, { name: 'live' })
  const device = await hub.addDevice('laptop')
  const link = await hub.simulate(device)
  link.post(messageEvent('w1', 1))
  await link.settled()
  const copy = join(rig.home, 'restored/hub/hub.db')
  mkdirSync(join(copy, '..'), { recursive: true })
  new Sqlite(join(hub.folder, 'hub.db')).exec(`vacuum into '${copy}'`)

  const restored = await startHub(rig, { name: 'restored' })
  expect((await restored.simulate(device)).cursors).toEqual({ w1: 'after-1' })
  expect(await restored.stop()).toEqual([0, null])
  const db = new Sqlite(copy)
  db.exec("insert into kysely_migration values ('999-later', '2999-01-01')")
  db.close()
  await expect(restored.start()).rejects.toThrow('a newer Claude Proxy wrote it')
  writeFileSync(copy, 'This is not a database. '.repeat(100))
  await expect(restored.start()).rejects.toThrow(/hub\.db cannot be opened: .*not a database/)
})
