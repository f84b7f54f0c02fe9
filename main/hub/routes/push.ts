import { z } from 'zod'
import { OK, ok } from '../../http/errors'
import type { App } from '../../http/server'
import type { Hub } from '../hub'

const tags = ['Push']
const endpoint = z.url({ protocol: /^https$/, error: 'must be an https URL' }).max(4096)
const keyOf = (bytes: number) =>
  z.string().refine((key) => Buffer.from(key, 'base64url').length === bytes, `must be ${bytes} bytes in base64url`)

export function addPushRoutes(app: App, { push }: Hub): void {
  app.get(
    '/api/push',
    { schema: { tags, summary: 'Gives the key to subscribe with', response: { 200: z.object({ key: z.string() }) } } },
    async () => ({ key: push.publicKey }),
  )

  app.post(
    '/api/push',
    {
      schema: {
        tags,
        summary: "Takes a browser's push subscription. It ends when that browser is signed out",
        body: z.object({ endpoint, keys: z.object({ p256dh: keyOf(65), auth: keyOf(16) }) }),
        response: { 200: ok },
      },
    },
    async ({ body, browserId = null }) => {
      push.subscribe({ endpoint: body.endpoint, browserId, ...body.keys })
      return OK
    },
  )

  app.delete(
    '/api/push',
    { schema: { tags, summary: 'Ends a subscription', body: z.object({ endpoint }), response: { 200: ok } } },
    async ({ body }) => {
      push.unsubscribe(body.endpoint)
      return OK
    },
  )
}
