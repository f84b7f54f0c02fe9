import type { WebSocket } from 'ws'
import { Backlog } from './backlog'

export interface SocketPeer {
  send(frame: object): void
  drained(): Promise<void> | undefined
}

/** A WebSocket as the core's `Peer`: it sends JSON frames, says when to wait, and cuts a reader that stalls. */
export function socketPeer(socket: WebSocket): SocketPeer {
  const backlog = new Backlog({
    size: () => socket.bufferedAmount,
    write: (text, done) => socket.send(text, done),
    cut: () => socket.terminate(),
  })
  return {
    send(frame) {
      if (socket.readyState === socket.OPEN) backlog.write(JSON.stringify(frame))
    },
    drained: backlog.drained,
  }
}
