import type { Socket } from 'node:net'
import type { WebSocket } from 'ws'

const PING_MS = 10_000
/** Pings in a row that may bring not a single byte. */
const MAX_MISSED_PINGS = 2

/** Counts bytes, not frames: a large frame on a slow link is a sign of life too. */
export function dropWhenSilent(socket: WebSocket, wire: Socket, isExcused = () => false): void {
  let [bytesRead, missed] = [-1, 0]
  const timer = setInterval(() => {
    missed = wire.bytesRead === bytesRead && !isExcused() ? missed + 1 : 0
    bytesRead = wire.bytesRead
    if (missed >= MAX_MISSED_PINGS) socket.terminate()
    else socket.ping()
  }, PING_MS)
  socket.on('close', () => clearInterval(timer))
}
