import type { WebSocket } from 'ws'
import { MAX_FRAME_BYTES } from '../protocol'

/** Past this many unwritten bytes, whoever can wait does. */
const PAUSE_BYTES = 1024 * 1024
/** A reader this far behind is cut, to bound memory. It catches up from its cursors when it is back. */
const CUT_BYTES = 2 * MAX_FRAME_BYTES

export interface SocketPeer {
  send(frame: object): void
  drained(): Promise<void> | undefined
}

/** A WebSocket as the core's `Peer`: it sends JSON frames, and says when to wait. */
export function socketPeer(socket: WebSocket): SocketPeer {
  let written = Promise.resolve()
  return {
    send(frame) {
      if (socket.readyState !== socket.OPEN) return
      if (socket.bufferedAmount > CUT_BYTES) return socket.terminate()
      // The callback also comes when the socket closes first.
      written = new Promise((resolve) => socket.send(JSON.stringify(frame), () => resolve()))
    },
    drained: () => (socket.bufferedAmount > PAUSE_BYTES ? written : undefined),
  }
}
