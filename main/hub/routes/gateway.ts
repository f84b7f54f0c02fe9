import type { FastifyRequest } from 'fastify'
import type { WebSocket } from 'ws'
import { bearerOf } from '../../http/access'
import { HttpError } from '../../http/errors'
import type { App } from '../../http/server'
import type { Fleet } from '../fleet'

const PING_MS = 10_000
/** Pings in a row that may bring not a single byte. */
const MAX_MISSED_PINGS = 2

/** Counts bytes, not frames, and waits while a ping is stuck behind one of ours: a slow link is not a dead one. */
export function dropWhenSilent(socket: WebSocket, { socket: wire }: FastifyRequest): void {
  let [bytesRead, missed] = [-1, 0]
  const timer = setInterval(() => {
    missed = wire.bytesRead === bytesRead && socket.bufferedAmount === 0 ? missed + 1 : 0
    bytesRead = wire.bytesRead
    if (missed >= MAX_MISSED_PINGS) socket.terminate()
    else socket.ping()
  }, PING_MS)
  socket.on('close', () => clearInterval(timer))
}

export function addGatewayRoute(app: App, fleet: Fleet): void {
  const deviceOf = (request: FastifyRequest) => fleet.withToken(bearerOf(request) ?? '')
  app.get(
    '/api/gateway',
    {
      websocket: true,
      config: { open: true },
      // Always 401, never 429: behind a proxy all devices share an address, and each must learn that it is refused.
      preValidation: async (request) => {
        if (!deviceOf(request)) throw new HttpError(401, 'That device token is unknown. Add the device in the hub.')
      },
    },
    (socket, request) => {
      const device = deviceOf(request)
      // A connection test must not take the place of the device's real link.
      if (!device || request.headers['x-claude-proxy-probe']) return socket.close(1000)
      device.accept(socket)
      dropWhenSilent(socket, request)
    },
  )
}
