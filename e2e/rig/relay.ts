import { once } from 'node:events'
import { connect, createServer } from 'node:net'

/** A TCP relay on loopback, in front of a port of the test's, whose connections can be cut or stalled. */
export async function startRelay(port) {
  const sockets = new Set()
  let isStalled = false
  const join = (from, to) => {
    sockets.add(from)
    from.on('data', (data) => to.write(data)).on('error', () => {})
    from.on('close', () => sockets.delete(from) && to.destroy())
    if (isStalled) from.pause()
  }
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true })
    join(client, upstream)
    join(upstream, client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const relay = {
    port: server.address().port,
    /** What is on its way is lost. */
    cut() {
      for (const socket of sockets) socket.destroy()
    },
    stall(stalled = true) {
      isStalled = stalled
      for (const socket of sockets) socket[stalled ? 'pause' : 'resume']()
    },
    close() {
      relay.cut()
      server.close()
    },
  }
  return relay
}
