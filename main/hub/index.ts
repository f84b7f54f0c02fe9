import { mkdirSync } from 'node:fs'
import { isIP } from 'node:net'
import { join } from 'node:path'
import type { FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import { newSecret } from '../http/access/token'
import { createServer, listen } from '../http/server'
import { Notices } from '../support/notices'
import { Attachments } from './attachments'
import type { HubConfig } from './config'
import { Fleet } from './fleet'
import type { Hub } from './hub'
import { Notifier } from './notifier'
import { Push } from './push'
import { addChatRoutes } from './routes/chats'
import { addDeviceRoutes } from './routes/devices'
import { addFileRoutes } from './routes/files'
import { addGatewayRoute } from './routes/gateway'
import { addPushRoutes } from './routes/push'
import { addRelayRoutes } from './routes/relay'
import { Database } from './store/database'

const SWEEP_MS = 60_000

export interface HubOptions extends HubConfig {
  port: number
  hostname: string
  log: Logger
}

export interface RunningHub {
  url: string
  createSignInLink(): string
  close(): Promise<void>
}

export async function startHub(options: HubOptions): Promise<RunningHub> {
  const { folder, log, publicUrl, hostname } = options
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const db = await Database.open(folder)
  const allowedHosts = [...options.allowedHosts, ...(isIP(hostname) ? [] : [hostname])]
  const { app, access } = await createServer({
    title: 'Claude Proxy hub',
    log,
    pagePrefix: '/agent/',
    access: {
      token: options.token,
      tokenHelp: '`claude-proxy hub token` prints the token, and `claude-proxy hub token --link` a sign-in link.',
      allowedHosts: () => allowedHosts,
      hostsHelp: "If it is the hub's, set PUBLIC_URL to it, or add it to ALLOWED_HOSTS.",
      browsersPath: join(folder, 'browsers.json'),
      notices: new Notices(({ notices }) => log.warn({ notices }, 'a file was damaged')),
      pageUrl: (origin) => `${publicUrl ?? origin}/agent/`,
    },
  })
  // One frame per turn of the event loop, so that a flood on one socket cannot hold up the others.
  app.websocketServer.options.allowSynchronousEvents = false

  const push = new Push({ db, log, publicUrl, isSignedIn: access.isSignedIn })
  const fleet = new Fleet({ db, log, observe: (device) => new Notifier(device, push) })
  const attachments = new Attachments(join(folder, 'attachments'), db.setting('signingKey', newSecret))
  const originOf = ({ headers }: FastifyRequest) => publicUrl ?? headers.origin ?? `http://${headers.host}`
  const hub: Hub = { db, fleet, attachments, push, originOf }

  addGatewayRoute(app, fleet)
  for (const add of [addDeviceRoutes, addRelayRoutes, addChatRoutes, addFileRoutes, addPushRoutes]) await add(app, hub)
  for (const path of ['/', '/agent']) app.get(path, { schema: { hide: true } }, (_, reply) => reply.redirect('/agent/'))

  const sweep = async () => {
    for (const device of fleet.list()) device.sweep()
    await attachments.sweep()
  }
  await sweep()
  const url = await listen(app, options.port, hostname, 'choose another port with --port')
  const sweeper = setInterval(() => sweep().catch((err) => log.error({ err }, 'old data was not removed')), SWEEP_MS)

  return {
    url,
    createSignInLink: () => access.createSignInLink(url),
    async close() {
      clearInterval(sweeper)
      fleet.close()
      await app.close()
      db.flush()
      db.close()
    },
  }
}
