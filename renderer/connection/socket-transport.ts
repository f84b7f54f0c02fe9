import { onVisibilityChange } from '../support/environment'
import type { Transport } from './transport'

const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 5000
/** A browser cannot ping, so a visible page that has heard nothing for this long asks something cheap. */
const QUIET_MS = 20_000
const ANSWER_MS = 8000
const PROBE = JSON.stringify({ type: 'get_settings', id: 'probe' })

export interface SocketOptions {
  /** On the page's own origin, such as `/api/ws`. */
  path: string
  secret?: string
  /** A browser is not told why a socket was refused. This is the moment to check for a sign-out. */
  onDrop?(): void
}

export function socketTransport({ path, secret, onDrop }: SocketOptions): Transport {
  let socket: WebSocket | undefined

  return {
    send: (command) => socket?.send(JSON.stringify(command)),

    connect(listener) {
      let retryMs = FIRST_RETRY_MS
      /** The one thing due next: a retry, a probe, or giving up on an answer. */
      let timer: number | undefined
      const schedule = (action: () => void, ms: number) => {
        clearTimeout(timer)
        timer = window.setTimeout(action, ms)
      }

      function release() {
        clearTimeout(timer)
        if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close()
        socket = undefined
      }

      function drop() {
        release()
        listener.dropped()
        onDrop?.()
        schedule(check, retryMs)
        retryMs = Math.min(retryMs * 2, LAST_RETRY_MS)
      }

      function dial() {
        const url = new URL(path, location.href.replace(/^http/, 'ws'))
        socket = new WebSocket(url, secret ? ['claude-proxy', `bearer.${secret}`] : ['claude-proxy'])
        schedule(drop, ANSWER_MS)
        socket.onopen = listener.opened
        socket.onclose = drop
        socket.onmessage = ({ data }) => {
          retryMs = FIRST_RETRY_MS
          schedule(check, QUIET_MS)
          listener.received(JSON.parse(data))
        }
      }

      /** A hidden page leaves it until it shows again. */
      function check() {
        if (document.hidden) return
        if (!socket) dial()
        else if (socket.readyState === WebSocket.OPEN) {
          socket.send(PROBE)
          // An upload ahead of the probe takes as long as it takes.
          const giveUp = (waiting: number) => () => {
            const left = socket?.bufferedAmount ?? 0
            if (left < waiting - PROBE.length) schedule(giveUp(left), ANSWER_MS)
            else drop()
          }
          schedule(giveUp(socket.bufferedAmount), ANSWER_MS)
        }
      }

      dial()
      const stopWatching = onVisibilityChange(check)
      window.addEventListener('online', check)
      return () => {
        stopWatching()
        window.removeEventListener('online', check)
        release()
      }
    },
  }
}
