import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { socketPeer } from './socket-peer'

const MEBIBYTE_FRAME = { data: 'x'.repeat(2 ** 20) }

async function stalledReader() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  await once(server, 'listening')
  const reader = new WebSocket(`ws://127.0.0.1:${server.address().port}`)
  const [[socket]] = await Promise.all([once(server, 'connection'), once(reader, 'open')])
  reader.pause()
  onTestFinished(() => {
    reader.terminate()
    server.close()
  })
  return { reader, socket, peer: socketPeer(socket) }
}

test.each(['resume', 'terminate'])('a sender waits for a slow reader until its %s', async (action) => {
  const { reader, peer } = await stalledReader()
  while (!peer.drained()) peer.send(MEBIBYTE_FRAME)
  const drained = peer.drained()
  reader[action]()
  await expect(drained).resolves.toBeUndefined()
})

test('a reader that stays behind is cut', async () => {
  const { socket, peer } = await stalledReader()
  for (let n = 0; n < 100; n++) peer.send(MEBIBYTE_FRAME)
  expect((await once(socket, 'close'))[0]).toBe(1006)
})
