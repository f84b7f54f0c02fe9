import type { FastifyRequest } from 'fastify'
import { bearerOf } from '../../http/access'
import { HttpError } from '../../http/errors'
import type { App } from '../../http/server'
import type { Fleet } from '../fleet'
import { dropWhenSilent } from '../heartbeat'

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
      dropWhenSilent(socket, request.socket)
    },
  )
}
