import { randomBytes } from 'node:crypto'
import { readdirSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'
import { HUB_TOKEN, startHub } from './rig'

let rig
let hub

beforeAll(async () => {
  rig = await createRig()
  hub = await startHub(rig)
})
afterAll(() => rig.close())

const upload = (body, query = '', headers = {}) =>
  fetch(`${hub.url}/api/files${query}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${HUB_TOKEN}`, ...headers },
    body,
    duplex: 'half',
  })
const stored = () => readdirSync(join(hub.folder, 'attachments'))

test('an attachment comes back by its signed URL, without a token and after a restart', async () => {
  const bytes = randomBytes(3_000_000)
  const { url, name } = await (await upload(bytes, '?name=%E5%9B%BE.html', { 'content-type': 'text/html' })).json()
  expect(name).toBe('图.html')
  await hub.restart()
  const response = await fetch(url)
  expect(response.headers.get('content-type')).toBe('application/octet-stream')
  expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true)
})

test('a form works too, and JSON stays bytes', async () => {
  const form = new FormData()
  form.append('file', new Blob(['from a form']), 'notes.txt')
  const fromForm = await (await upload(form)).json()
  expect([fromForm.name, await (await fetch(fromForm.url)).text()]).toEqual(['notes.txt', 'from a form'])
  const json = await (await upload('{ "a": ', '', { 'content-type': 'application/json' })).json()
  expect(await (await fetch(json.url)).text()).toBe('{ "a": ')
})

test('a changed link is refused, and an old file is removed', async () => {
  const { url } = await (await upload('text')).json()
  expect((await fetch(url.replace('expires=', 'expires=1'))).status).toBe(403)
  expect((await fetch(url.replace(/signature=.*/, 'signature='))).status).toBe(403)

  const threeDaysAgo = new Date(Date.now() - 3 * 24 * 3600_000)
  for (const name of stored()) utimesSync(join(hub.folder, 'attachments', name), threeDaysAgo, threeDaysAgo)
  await hub.restart()
  expect((await fetch(url)).status).toBe(404)
  expect(stored()).toEqual([])
})

test('past 100 MB an upload is refused and leaves nothing', async () => {
  async function* tooMuch() {
    for (let count = 0; count <= 100; count++) yield Buffer.alloc(1024 * 1024)
  }
  const before = stored()
  const response = await upload(tooMuch())
  expect([response.status, (await response.json()).error]).toEqual([413, 'An attachment may have 100 MB.'])
  expect(stored()).toEqual(before)
})
