import { isIP } from 'node:net'
import { join } from 'node:path'
import type { Core } from '../core'
import { ProxyError } from '../protocol'
import { isLoopback, urlHostname } from './access/hosts'
import { loadApiToken } from './api-token'
import { addProjectRoutes } from './routes/projects'
import { addSessionRoutes } from './routes/sessions'
import { addSocketRoutes } from './routes/sockets'
import { addTurnRoutes } from './routes/turns'
import { createServer, listen } from './server'

export interface ApiOptions {
  port?: number
  hostname?: string
  /** False under `--no-token`. */
  token?: boolean
}

function parsePort(text = '8003'): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text)
  throw new ProxyError('bad_request', `CLAUDE_PROXY_PORT is "${text}". A port is a number from 0 to 65535.`)
}

function dropFields(fields: unknown, blank: '' | null): void {
  if (typeof fields !== 'object' || fields === null) return
  for (const [name, value] of Object.entries(fields)) if (value === blank) Reflect.deleteProperty(fields, name)
}

/** Sets `core.doors.api`. Rejects with a ProxyError where it cannot listen. */
export async function startApi(core: Core, options: ApiOptions): Promise<{ close(): Promise<void> }> {
  const { stateDir, log, notices } = core.host
  const port = options.port ?? parsePort(core.variables.CLAUDE_PROXY_PORT)
  const hostname = options.hostname?.trim() || '127.0.0.1'
  if (options.token === false && !isLoopback(urlHostname(hostname))) {
    throw new ProxyError('bad_request', `--no-token works on loopback only: on ${hostname}, anyone would get a shell.`)
  }
  const token = options.token === false ? undefined : loadApiToken(stateDir, core.variables)
  const ownNames = isIP(hostname) || hostname === 'localhost' ? [] : [hostname]

  const { app, access } = await createServer({
    title: 'Claude Proxy',
    log,
    pagePrefix: '/',
    access: {
      token,
      tokenHelp: '`claude-proxy token` prints the token, and `claude-proxy token --link` a sign-in link for a browser.',
      allowedHosts: () => [...ownNames, ...core.settings.values.allowedHosts],
      hostsHelp: 'If it is yours, add it to the allowed hosts in Settings, or to ALLOWED_HOSTS.',
      browsersPath: join(stateDir, 'browsers.json'),
      notices,
      pageUrl: (origin) => `${origin}/`,
    },
  })
  // Clients write `limit=` and `"model": null` for what they leave out.
  app.addHook('preValidation', async ({ query, body }) => {
    dropFields(query, '')
    dropFields(body, null)
    dropFields((body as { options?: unknown } | undefined)?.options, null)
  })
  for (const addRoutes of [addProjectRoutes, addSessionRoutes, addTurnRoutes, addSocketRoutes]) addRoutes(app, core)

  const url = await listen(app, port, hostname, 'choose another port with --port or CLAUDE_PROXY_PORT')
  core.doors.api = { url, token, createSignInLink: () => access.createSignInLink(url) }
  return { close: () => app.close() }
}
