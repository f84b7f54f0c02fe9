import { WebSocketServer } from 'ws'
import type { Core } from '../core'
import { socketPeer } from '../http/socket-peer'
import { MAX_FRAME_BYTES } from '../protocol'

/** The protocol on the core's Unix socket. It needs no token: only its owner can open the state folder. */
export function serveSubcommands(core: Core): () => void {
  const server = new WebSocketServer({ server: core.socket.server, maxPayload: MAX_FRAME_BYTES })
  server.on('connection', (socket) => {
    const client = core.connect(socketPeer(socket))
    socket.on('message', (frame: Buffer) => client.receiveText(frame))
    socket.on('error', () => {})
    socket.on('close', () => client.close())
  })
  return () => {
    for (const socket of server.clients) socket.terminate()
    server.close()
  }
}
