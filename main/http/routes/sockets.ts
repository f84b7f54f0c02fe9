import type { Core } from '../../core'
import type { App } from '../server'
import { socketPeer } from '../socket-peer'

export function addSocketRoutes(app: App, core: Core): void {
  app.get('/api/ws', { websocket: true }, (socket) => {
    const client = core.connect(socketPeer(socket))
    socket.on('message', (frame: Buffer) => client.receiveText(frame))
    socket.on('close', () => client.close())
  })
}
