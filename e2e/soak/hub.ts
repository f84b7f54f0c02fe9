import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { dial, HUB_TOKEN, startHub } from '../hub/rig'
import { startRelay } from '../rig/relay'
import { linkFaults } from './direct'

const RETRY_MS = 200

/** Runs `connection` again whenever it ends or fails. */
async function keepUp(connection) {
  for (;;) {
    await connection().catch(() => {})
    await delay(RETRY_MS)
  }
}

/**
 * The driver is a browser on the hub's WebSocket, which resumes from its cursors. Beside it an SSE client resumes from
 * its last id. Through the hub not even a repeat is allowed, so `audit` holds both, and the hub's copy, to the same list.
 */
export async function hubRoute(rig, random) {
  const hub = await startHub(rig)
  const device = await hub.addDevice('soak')
  const relay = await startRelay(Number(new URL(hub.url).port))
  rig.onClose(relay.close)
  const cursors = {}
  const heard = { socket: [], SSE: [] }
  let viewer
  let stream

  async function storedIds(windowId) {
    const { id } = (await hub.chatsOf(device)).find(({ agentWindowId }) => agentWindowId === windowId)
    const ids = []
    for (;;) {
      const page = await hub.get(`/api/chats/${id}/messages${ids.length > 0 ? `?before=${ids[0]}` : ''}`)
      if (page.length === 0) return ids
      ids.unshift(...page.map((message) => message.id))
    }
  }

  const route = Object.assign(new EventEmitter(), {
    env: { SERVER_URL: `ws://127.0.0.1:${relay.port}/api/gateway`, PROXY_TOKEN: device.token },
    // As in the dashboard, a new command waits until the unanswered ones have been sent again.
    send: (command) => viewer?.isSynced && viewer.socket.send(JSON.stringify(command), () => {}),
    faults: {
      ...linkFaults(relay, random),
      async 'hub killed'() {
        await hub.stop('SIGKILL')
        await delay(random.below(1500))
        await hub.start()
      },
      'hub restarted': () => hub.restart('SIGTERM'),
      'viewers cut'() {
        viewer?.socket.terminate()
        stream?.close()
      },
    },
    async audit({ received }) {
      await delay(10 * RETRY_MS)
      const differences = []
      for (const [windowId, ids] of received) {
        const of = (events) => events.filter((event) => event.windowId === windowId).map(({ message }) => message.id)
        const lists = { socket: of(heard.socket), SSE: of(heard.SSE), database: await storedIds(windowId) }
        for (const [name, list] of Object.entries(lists)) {
          if (String(list) !== String([...ids])) differences.push(`${name} has ${list.length} of ${ids.size}`)
        }
      }
      for (const difference of differences) console.log(difference)
      return { 'chats that differ on the socket, in SSE or in the database': differences.length }
    },
  })

  void keepUp(async () => {
    viewer = await dial(`${hub.url}/api/devices/${device.id}/ws`, { authorization: `Bearer ${HUB_TOKEN}` })
    viewer.on('event', (event) => {
      viewer.events.length = 0
      if (event.type === 'window_ready') cursors[event.windowId] ??= ''
      if (event.type === 'message') {
        cursors[event.windowId] = event.cursor
        heard.socket.push(event)
      }
      route.emit('event', event)
      if (event.type !== 'sync_state' || event.replyTo) return
      viewer.isSynced = true
      route.emit('connected')
    })
    viewer.post({ type: 'sync_state', cursors })
    await viewer.closed
  })
  let lastId = '0'
  void keepUp(async () => {
    stream = await hub.listen(device, lastId)
    for (const event of stream.all({ type: 'message' })) heard.SSE.push(event)
    stream.on('event', (event) => event.type === 'message' && heard.SSE.push(event))
    await stream.closed
    lastId = stream.lastId
  })
  return route
}
