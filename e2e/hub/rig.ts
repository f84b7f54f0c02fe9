import { once } from 'node:events'
import { join } from 'node:path'
import { WebSocket } from 'ws'
import { CLI, Peer } from '../rig'

export const HUB_TOKEN = 'hub-token-for-tests'
export const SESSION = '11111111-2222-4333-8444-555555555555'

const bearer = (token) => ({ authorization: `Bearer ${token}` })

export const windowOf = (windowId, fields = {}) => ({
  windowId,
  sessionId: SESSION,
  cwd: '/code/app',
  name: 'app',
  status: 'idle',
  cursor: '',
  ...fields,
})

/** A `message` event whose id, cursor and text tell its number. */
export const messageEvent = (windowId, number, text = `text ${number}`) => ({
  type: 'message',
  windowId,
  sessionId: SESSION,
  cursor: `after-${number}`,
  message: { id: `m${number}`, role: 'assistant', timestamp: '2026-01-01T00:00:00Z', blocks: [{ type: 'text', text }] },
})

/** A socket's peer, with `post` for a frame that gets no answer and `closed` for the socket's end. */
export async function dial(url, headers, options = {}) {
  const socket = new WebSocket(url.replace(/^http/, 'ws'), { headers, ...options })
  const peer = Object.assign(new Peer().attach(socket), {
    post: (frame) => socket.send(JSON.stringify(frame)),
    closed: new Promise((resolve) => socket.on('close', resolve)),
    /** Resolves once the other end has dealt with every frame so far. */
    async settled() {
      socket.ping()
      await once(socket, 'pong')
    },
  })
  await once(socket, 'open')
  return peer
}

/** Records an SSE body as a peer does a socket. `lastId` is what a client would resume from. */
export function readEvents(body) {
  const peer = new Peer()
  const read = async () => {
    const decoder = new TextDecoder()
    let rest = ''
    for await (const chunk of body) {
      const blocks = (rest + decoder.decode(chunk, { stream: true })).split('\n\n')
      rest = blocks.pop()
      for (const block of blocks.filter((text) => text.startsWith('event'))) {
        const fields = Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/s)))
        peer.lastId = fields.id ?? peer.lastId
        peer.events.push({ ...JSON.parse(fields.data), sseName: fields.event })
        peer.emit('event', peer.events.at(-1))
      }
    }
  }
  return Object.assign(peer, { closed: read().catch(() => {}) })
}

/** The real `claude-proxy hub`, with a state folder of its own in the rig's HOME. It keeps its port over a restart. */
export async function startHub(rig, { name = 'hub-home', env = {} } = {}) {
  const hubEnv = { CLAUDE_PROXY_HOME: join(rig.home, name), HUB_TOKEN, ...env }
  const serve = (port) => rig.serve([process.execPath, CLI, 'hub', '--port', port], hubEnv)
  const first = await serve('0')
  const { url } = first

  const hub = {
    url,
    env: hubEnv,
    folder: join(hubEnv.CLAUDE_PROXY_HOME, 'hub'),
    process: first,
    stop: (signal) => hub.process.stop(signal),
    async start() {
      hub.process = await serve(new URL(url).port)
    },
    async restart(signal = 'SIGKILL') {
      await hub.stop(signal)
      await hub.start()
    },

    async request(method, path, body, token = HUB_TOKEN) {
      const response = await fetch(url + path, { method, headers: bearer(token), body: body && JSON.stringify(body) })
      return { status: response.status, body: await response.json() }
    },
    get: async (path) => (await hub.request('GET', path)).body,
    addDevice: async (name) => (await hub.request('POST', '/api/devices', { name })).body,
    command: ({ id }, command) => hub.request('POST', `/api/devices/${id}/commands`, command),
    chatsOf: async ({ id }) => (await hub.get('/api/chats')).filter(({ deviceId }) => deviceId === id),
    isOnline: async (device) => (await hub.get('/api/devices')).find(({ id }) => id === device.id).online,
    signInLink: async () => (await hub.request('POST', '/api/sign-in-links')).body.url,

    /** A browser's socket to a device, once it has the state. */
    async view({ id }, { token = HUB_TOKEN, cursors } = {}) {
      const viewer = await dial(`${url}/api/devices/${id}/ws`, bearer(token))
      return Object.assign(viewer, { state: await viewer.call('sync_state', { cursors }) })
    },

    async listen({ id }, lastId) {
      const aborter = new AbortController()
      const headers = { ...bearer(HUB_TOKEN), ...(lastId && { 'last-event-id': lastId }) }
      const { body } = await fetch(`${url}/api/devices/${id}/events`, { headers, signal: aborter.signal })
      const stream = Object.assign(readEvents(body), { close: () => aborter.abort() })
      await stream.waitFor({ type: 'sync_state' })
      return stream
    },

    /** Plays a device by hand, for what a real one does not do on demand. Its `events` are the hub's commands. */
    async simulate({ token }, state = {}) {
      const link = await dial(`${url}/api/gateway`, bearer(token))
      link.post({
        type: 'sync_state',
        hello: true,
        version: 'simulated',
        device: { name: 'host', platform: 'linux', home: '/home/dev' },
        windows: [windowOf('w1')],
        deliveries: [],
        runs: [],
        notices: [],
        link: { state: 'connected' },
        ...state,
      })
      return Object.assign(link, { cursors: (await link.waitFor({ type: 'sync_state' })).cursors })
    },

    async unplug(device, link) {
      link.socket.terminate()
      while (await hub.isOnline(device));
    },
  }
  return hub
}
