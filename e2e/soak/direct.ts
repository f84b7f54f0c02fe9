import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { startBackend } from '../rig'
import { startRelay } from '../rig/relay'

export const linkFaults = (relay, random) => ({
  'link cut': () => relay.cut(),
  async 'link stalled'() {
    relay.stall()
    await delay(random.below(3000))
    if (random.below(2)) relay.cut()
    relay.stall(false)
  },
})

/**
 * A route joins the driver to the app. It has the app's `env`, its own `faults`, and `send`, which may lose a
 * command. It emits `event` for each event, and `connected` whenever commands should be sent again.
 *
 * This one is a backend. On half of its connections it gives cursors; on the others it leaves that to the app.
 */
export async function directRoute(rig, random) {
  const backend = await startBackend()
  const relay = await startRelay(backend.server.address().port)
  rig.onClose(backend.close)
  rig.onClose(relay.close)
  const cursors = {}
  let connections = 0
  const route = Object.assign(new EventEmitter(), {
    env: { ...backend.env, SERVER_URL: `ws://127.0.0.1:${relay.port}` },
    faults: linkFaults(relay, random),
    send: (command) => backend.socket?.send(JSON.stringify(command), () => {}),
  })
  backend.on('event', (event) => {
    backend.events.length = 0
    if (event.type === 'message') cursors[event.windowId] = event.cursor
    route.emit('event', event)
    if (!event.hello) return
    if (connections++ % 2) route.send({ type: 'sync_state', cursors })
    route.emit('connected')
  })
  return route
}
