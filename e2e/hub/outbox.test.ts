import { join } from 'node:path'
import Sqlite from 'libsql'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createRig } from '../rig'
import { startHub } from './rig'

let rig
let hub

beforeAll(async () => {
  rig = await createRig()
  hub = await startHub(rig)
})
afterAll(() => rig.close())

async function offlineDevice() {
  const device = await hub.addDevice('laptop')
  await hub.unplug(device, await hub.simulate(device))
  return device
}

const send = async (device, id) =>
  (await hub.command(device, { type: 'send_message', id, windowId: 'w1', text: `text of ${id}` })).body
const queued = (id) => ({ type: 'delivery', windowId: 'w1', deliveryId: id, state: 'queued' })

async function resent(device, state) {
  const link = await hub.simulate(device, state)
  await link.settled()
  return Object.assign(link, { ids: link.all({ type: 'send_message' }).map(({ id }) => id) })
}

test('messages wait in sight, outlive SIGKILL, and are sent in order until the device answers', async () => {
  const device = await offlineDevice()
  const viewer = await hub.view(device)
  for (const id of ['a', 'b', 'a', 'c']) expect(await send(device, id)).toMatchObject(queued(id))
  await viewer.waitFor({ ...queued('c'), preview: 'text of c' })
  await hub.restart()
  expect((await hub.view(device)).state.deliveries.map(({ deliveryId }) => deliveryId)).toEqual(['a', 'b', 'c'])

  const link = await resent(device)
  expect(link.ids).toEqual(['a', 'b', 'c'])
  expect(link.events.at(-1)).toEqual({ type: 'send_message', id: 'c', windowId: 'w1', text: 'text of c' })
  link.post({ ...queued('a'), replyTo: 'a' })
  await link.settled()
  await hub.restart()
  expect((await resent(device)).ids).toEqual(['b', 'c'])
})

test('a message sent into a link that has silently died is kept', async () => {
  const device = await hub.addDevice('laptop')
  await hub.simulate(device)
  expect(await send(device, 'a')).toMatchObject(queued('a'))
  expect((await resent(device)).ids).toEqual(['a'])
})

test('a refusal is the answer while the sender waits, and a failed delivery later', async () => {
  const device = await offlineDevice()
  await send(device, 'late')
  const viewer = await hub.view(device)
  const link = await resent(device)
  const refuse = ({ id }) => link.post({ type: 'error', replyTo: id, code: 'window_stopped', message: 'It stopped.' })
  refuse({ id: 'late' })
  await viewer.waitFor({ type: 'delivery', deliveryId: 'late', state: 'failed', reason: 'It stopped.' })

  link.on('event', refuse)
  expect(await send(device, 'prompt')).toMatchObject({ type: 'error', code: 'window_stopped' })
  expect((await resent(device)).ids).toEqual([])
})

test('a waiting message can be cancelled, and its id stays cancelled', async () => {
  const device = await offlineDevice()
  for (const id of ['a', 'b']) await send(device, id)
  expect((await hub.command(device, { type: 'cancel_message', deliveryId: 'a' })).body.type).toBe('ok')
  expect(await send(device, 'a')).toMatchObject({ state: 'failed', reason: 'Cancelled.' })
  expect((await resent(device)).ids).toEqual(['b'])
})

test('cancelling a message that may have arrived says so, and follows it to the device', async () => {
  const device = await offlineDevice()
  await send(device, 'a')
  await hub.unplug(device, await resent(device))
  await hub.command(device, { type: 'cancel_message', deliveryId: 'a' })
  expect((await send(device, 'a')).reason).toContain('may have arrived')
  await (await resent(device, { deliveries: [queued('a')] })).waitFor({ type: 'cancel_message', deliveryId: 'a' })
})

test('a message expires in sight after 24 hours', async () => {
  const device = await offlineDevice()
  for (const id of ['old', 'recent']) await send(device, id)
  await hub.stop()
  const db = new Sqlite(join(hub.folder, 'hub.db'))
  db.exec("update commands set createdAt = createdAt - iif(id = 'old', 24, 23) * 3600000")
  db.close()
  await hub.start()

  expect((await hub.view(device)).state.deliveries).toMatchObject([
    { deliveryId: 'old', state: 'failed', reason: expect.stringContaining('24 hours'), preview: 'text of old' },
    { deliveryId: 'recent', state: 'queued' },
  ])
  expect((await resent(device)).ids).toEqual(['recent'])
})

test('an offline device takes no message for an unknown window, and only so many', async () => {
  const device = await offlineDevice()
  expect((await hub.command(device, { type: 'send_message', windowId: 'gone', text: 'hi' })).status).toBe(404)
  for (let count = 0; count < 200; count++) await send(device, `m${count}`)
  expect(await send(device, 'one more')).toMatchObject({ code: 'too_many' })
})
