import type { WebSocket } from 'ws'
import type { Core } from '../core'
import { describeState } from '../core/commands/device'
import type { Cursors } from '../core/message-feed'
import { socketPeer } from '../http/socket-peer'
import { type Event, REPLACED_CLOSE_CODE } from '../protocol'
import { Replaced } from './dial'

const CURSOR_WAIT_MS = 1000
const SILENCE_MS = 20_000
const PING_MS = 7000
/** A ping follows messages this closely, so that few are repeated after a cut. */
const CONFIRM_MS = 50

export interface Positions {
  known(): Cursors
  advance(cursors: Cursors): void
}

/** Serves the protocol on one open connection to the backend. Resolves with why it ended; rejects where it was replaced. */
export function serveLink(core: Core, socket: WebSocket, positions: Positions): Promise<string> {
  const peer = socketPeer(socket)
  let reason = 'The backend closed the connection.'
  /** Cursors sent since the last ping; and those that each unanswered ping stands for. */
  let sent: Cursors = {}
  const pings = new Map<string, Cursors>()
  let pingCount = 0
  let confirming: NodeJS.Timeout | undefined

  function ping(): void {
    clearTimeout(confirming)
    confirming = undefined
    pings.set(String(++pingCount), sent)
    sent = {}
    socket.ping(String(pingCount))
  }

  function send(event: Event): void {
    peer.send(event)
    if (event.type !== 'message') return
    sent[event.windowId] = event.cursor
    confirming ??= setTimeout(ping, CONFIRM_MS)
  }

  let isWaitingForCursors = true
  function completeCursors(given: Cursors): Cursors {
    if (!isWaitingForCursors) return given
    isWaitingForCursors = false
    clearTimeout(cursorWait)
    return { ...positions.known(), ...given }
  }

  const client = core.connect({ isRemote: true, send, drained: peer.drained, completeCursors })
  client.feed.hold()
  const state = describeState(core)
  send({ type: 'sync_state', hello: true, ...state })
  for (const { windowId, prompt } of state.windows) if (prompt) send({ type: 'interactive', windowId, prompt })

  const cursorWait = setTimeout(() => client.replay(), CURSOR_WAIT_MS)
  const heartbeat = setInterval(ping, PING_MS)
  const silence = setTimeout(() => {
    reason = 'The backend was silent for 20 seconds.'
    socket.terminate()
  }, SILENCE_MS)

  socket.on('message', (frame: Buffer) => {
    silence.refresh()
    client.receiveText(frame)
  })
  socket.on('ping', () => silence.refresh())
  // A pong proves that the frames before its ping arrived. A backend may answer only the latest of several pings.
  socket.on('pong', (payload) => {
    silence.refresh()
    if (!pings.has(payload.toString())) return
    for (const [id, cursors] of pings) {
      pings.delete(id)
      if (Object.keys(cursors).length > 0) positions.advance(cursors)
      if (id === payload.toString()) break
    }
  })
  return new Promise((resolve, reject) =>
    socket.on('close', (code, why) => {
      for (const timer of [cursorWait, heartbeat, silence, confirming]) clearTimeout(timer)
      client.close()
      if (code === REPLACED_CLOSE_CODE)
        reject(new Replaced('Another machine has connected with this token. Give each its own.'))
      else resolve(why.length > 0 ? `The backend closed the connection: ${why}` : reason)
    }),
  )
}
