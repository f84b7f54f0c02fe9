import { z } from 'zod'
import { failures, OK, ok } from '../../http/errors'
import type { App } from '../../http/server'
import { formatConnectionString } from '../../protocol'
import { hubDevice } from '../../protocol/hub'
import type { Hub } from '../hub'

const tags = ['Devices']
const named = z.object({ name: z.string().trim().min(1).max(100) })
export const byId = z.object({ id: z.string() })
export const noDevice = failures({ 404: 'no such device' })

export function addDeviceRoutes(app: App, { fleet, originOf }: Hub): void {
  const added = z.object({ id: z.string(), name: z.string(), token: z.string(), connectionString: z.string() })
  app.post(
    '/api/devices',
    { schema: { tags, summary: 'Adds a device. Its token is shown this once', body: named, response: { 200: added } } },
    async (request) => {
      const device = fleet.add(request.body.name)
      const gateway = `${originOf(request).replace(/^http/, 'ws')}/api/gateway`
      return { ...device, connectionString: formatConnectionString(gateway, device.token) }
    },
  )

  app.get(
    '/api/devices',
    { schema: { tags, summary: 'Lists the devices', response: { 200: z.array(hubDevice) } } },
    async () => fleet.list().map((device) => device.summary()),
  )

  app.patch(
    '/api/devices/:id',
    { schema: { tags, summary: 'Renames a device', params: byId, body: named, response: { 200: ok, ...noDevice } } },
    async ({ params, body }) => {
      fleet.get(params.id).rename(body.name)
      return OK
    },
  )

  app.delete(
    '/api/devices/:id',
    {
      schema: {
        tags,
        summary: "Revokes a device's token, cuts its link and forgets its chats",
        params: byId,
        response: { 200: ok, ...noDevice },
      },
    },
    async ({ params }) => {
      await fleet.revoke(params.id)
      return OK
    },
  )
}
