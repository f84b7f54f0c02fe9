import { once } from 'node:events'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { getProxyForUrl } from 'proxy-from-env'
import { WebSocket } from 'ws'
import { isLoopback } from '../http/access/hosts'
import { MAX_FRAME_BYTES, messageOf } from '../protocol'

const HANDSHAKE_TIMEOUT_MS = 15_000

/** Trying again will not help until the settings, or the backend's mind, change. */
export class Refusal extends Error {}

/** To dial again would cut the other machine off, and it would do the same, for ever. */
export class Replaced extends Refusal {}

export interface Backend {
  serverUrl: string
  token: string | undefined
  allowInsecure: boolean
}

/** Throws a Refusal for what must not be dialled. */
export function checkBackend({ serverUrl, token, allowInsecure }: Backend): URL {
  if (!/^(wss?|https?):\/\//i.test(serverUrl) || !URL.canParse(serverUrl)) {
    throw new Refusal("The backend's address must be a URL such as wss://hub.example.com/api/gateway.")
  }
  const url = new URL(serverUrl.replace(/^http/i, 'ws'))
  url.hash = ''
  if (url.protocol === 'ws:' && !isLoopback(url.hostname) && !allowInsecure) {
    throw new Refusal(
      `ws://${url.host} would send the token unencrypted. Use wss://, or allow it in Settings (ALLOW_INSECURE_BACKEND).`,
    )
  }
  if (!token) throw new Refusal("The backend's token is not set (PROXY_TOKEN).")
  if (/[^ -~]/.test(token)) throw new Refusal("The backend's token has characters that no token has. Copy it again.")
  return url
}

function proxyFor(url: URL): HttpsProxyAgent<string> | undefined {
  const proxy = isLoopback(url.hostname) ? '' : getProxyForUrl(url.href.replace(/^wss?/, 'https'))
  return proxy ? new HttpsProxyAgent(proxy) : undefined
}

/** A socket that is opening. `opened` rejects with the reason in the user's words. */
export function dial(
  backend: Backend,
  headers: Record<string, string> = {},
): { socket: WebSocket; opened: Promise<unknown> } {
  const url = checkBackend(backend)
  const socket = new WebSocket(url, {
    headers: { authorization: `Bearer ${backend.token?.replace(/^Bearer\s+/i, '')}`, ...headers },
    agent: proxyFor(url),
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    // Room above the limit, so that a frame just past it gets an `error` and the link stays up.
    maxPayload: 4 * MAX_FRAME_BYTES,
    perMessageDeflate: false,
  })
  socket.on('error', () => {})
  const opened = once(socket, 'open').catch((error: NodeJS.ErrnoException) => {
    const status = /^Unexpected server response: (\d+)/.exec(error.message)?.[1]
    if (status === '401' || status === '403') throw new Refusal(`Token refused by ${url.host} (HTTP ${status}).`)
    if (status) throw new Error(`${url.host} answered HTTP ${status} instead of opening a WebSocket.`)
    throw new Error(`${url.host} cannot be reached (${messageOf(error) || error.code}).`)
  })
  return { socket, opened }
}

/** Opens a connection and closes it. The header tells a hub not to take it for the device's link. */
export async function probe(backend: Backend): Promise<void> {
  const { socket, opened } = dial(backend, { 'x-claude-proxy-probe': '1' })
  await opened
  socket.close()
}
