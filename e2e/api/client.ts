import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import { createInterface } from 'node:readline'
import { buffer } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import { API_TOKEN, Peer } from '../rig'

/** A client of the local API, on node:http because fetch cannot set `Host`. */
export function apiClient(url, token = API_TOKEN) {
  const authorization = token ? { authorization: `Bearer ${token}` } : {}

  async function open(method, path, body, headers = {}) {
    const request = httpRequest(url, { method, path, headers: { ...authorization, ...headers } })
    request.end(body === undefined || typeof body === 'string' ? body : JSON.stringify(body))
    const [response] = await once(request, 'response')
    request.on('error', () => {})
    return response
  }

  async function send(method, path, body, headers) {
    const response = await open(method, path, body, headers)
    const bytes = await buffer(response)
    const isJson = response.headers['content-type']?.startsWith('application/json')
    return {
      status: response.statusCode,
      headers: response.headers,
      bytes,
      body: isJson ? JSON.parse(bytes) : `${bytes}`,
    }
  }

  /** Rejects with the status where the upgrade is refused. `prepare` runs before any frame can arrive. */
  async function socket(path, { protocols, headers, prepare } = {}) {
    const socket = new WebSocket(url.replace('http', 'ws') + path, protocols, {
      headers: { ...authorization, ...headers },
    })
    prepare?.(socket)
    await once(socket, 'open')
    return socket
  }

  return {
    send,
    socket,
    get: (path, headers) => send('GET', path, undefined, headers),
    post: (path, body, headers) => send('POST', path, body, headers),
    peer: async (options) => new Peer().attach(await socket('/api/ws', options)),

    /** Posts a message for SSE. Each event is recorded as `{type, data}`; `ended` resolves with all of them. */
    async stream(sessionId, body, { query = '?stream=1', headers } = {}) {
      const response = await open('POST', `/api/session/${sessionId}/message${query}`, body, headers)
      if (response.statusCode !== 200) throw new Error(`${response.statusCode}: ${await buffer(response)}`)
      const peer = new Peer()
      let type = ''
      const lines = createInterface(response).on('error', () => {})
      lines.on('line', (line) => {
        if (line.startsWith('event: ')) type = line.slice(7)
        if (!line.startsWith('data: ')) return
        peer.events.push({ type, data: JSON.parse(line.slice(6)) })
        peer.emit('event', peer.events.at(-1))
      })
      const ended = new Promise((resolve) => lines.on('close', () => resolve(peer.events)))
      return Object.assign(peer, { ended, response })
    },
  }
}
