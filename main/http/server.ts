import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import helmet from '@fastify/helmet'
import staticFiles from '@fastify/static'
import swagger from '@fastify/swagger'
import swaggerUi from '@fastify/swagger-ui'
import websocket from '@fastify/websocket'
import fastify, { type FastifyBaseLogger, type FastifyError, type FastifyInstance, type FastifyReply } from 'fastify'
import {
  jsonSchemaTransform,
  serializerCompiler,
  validatorCompiler,
  type ZodTypeProvider,
} from 'fastify-type-provider-zod'
import type { Logger } from 'pino'
import { z } from 'zod'
import { MAX_FRAME_BYTES, messageOf, ProxyError } from '../protocol'
import { VERSION } from '../support/version'
import { type Access, type AccessOptions, guard } from './access'
import { urlHostname } from './access/hosts'
import { describeFailure, explainBadUrl } from './errors'

export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, ZodTypeProvider>

export interface ServerOptions {
  title: string
  log: Logger
  access: AccessOptions
  /** Where the web page is served, with a slash at each end. */
  pagePrefix: string
}

const DIST = dirname(fileURLToPath(import.meta.url))

/** Nothing remote: an image in Claude's output must not be able to carry data out. xterm.js needs inline styles. */
const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  mediaSrc: ["'self'", 'data:', 'blob:'],
  fontSrc: ["'self'", 'data:'],
  objectSrc: ["'none'"],
  baseUri: ["'none'"],
  formAction: ["'self'"],
  frameAncestors: ["'none'"],
}

function speakJson(app: App, log: Logger): void {
  app.setValidatorCompiler(validatorCompiler)
  app.setSerializerCompiler(serializerCompiler)
  // `curl -d` calls JSON a form unless told otherwise, and some clients call an empty body JSON.
  const parseJson = app.getDefaultJsonParser('error', 'ignore')
  app.removeAllContentTypeParsers()
  app.addContentTypeParser<string>('*', { parseAs: 'string' }, (request, body, done) =>
    body ? parseJson(request, body, done) : done(null),
  )
  app.setErrorHandler<FastifyError>((error, { routeOptions }, reply) => {
    const { status, message } = describeFailure(error, routeOptions.bodyLimit)
    if (status === 500) log.error({ err: error, route: routeOptions.url }, 'a request failed')
    if (status === 401) reply.header('www-authenticate', 'Bearer')
    return reply.code(status).type('application/json').send({ error: message })
  })
  app.server.prependListener('clientError', explainBadUrl)
  app.setNotFoundHandler(({ method, url }, reply) =>
    reply.code(404).send({ error: `There is no ${method} ${url.split('?')[0]}. The routes are listed at /docs.` }),
  )
}

async function serveDocs(app: App, { title, access }: ServerOptions): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title, version: VERSION, description: access.tokenHelp },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  })
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    baseDir: join(DIST, 'swagger'),
    logo: null as never,
    theme: { title },
    uiConfig: { layout: 'BaseLayout', tagsSorter: 'alpha' },
  })
}

/** What the local API and the hub share: access checks, JSON errors, sockets, `/docs`, `/api/health` and the page. */
export async function createServer(options: ServerOptions): Promise<{ app: App; access: Access }> {
  const app: App = fastify({
    forceCloseConnections: true,
    // A project's id is a path.
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: (error, _request, reply: FastifyReply) => reply.code(400).send({ error: error.message }),
  }).withTypeProvider<ZodTypeProvider>()
  speakJson(app, options.log)
  await app.register(websocket, {
    options: {
      // A frame somewhat past the limit gets an `error`; only a far larger one ends the socket.
      maxPayload: 2 * MAX_FRAME_BYTES,
      handleProtocols: (offered) => offered.has('claude-proxy') && 'claude-proxy',
    },
    preClose: async () => {
      for (const socket of app.websocketServer.clients) socket.terminate()
    },
  })
  // Finds a peer that has gone without a word, such as a sleeping phone.
  app.server.on('connection', (socket) => socket.setKeepAlive(true, 30_000))
  await app.register(helmet, {
    contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
    strictTransportSecurity: false,
    // Under helmet's `no-referrer`, Firefox and Safari send `Origin: null` to our own routes.
    referrerPolicy: { policy: 'same-origin' },
  })
  await serveDocs(app, options)
  const access = await guard(app, options.access)
  await app.register(staticFiles, {
    root: join(DIST, 'renderer'),
    prefix: options.pagePrefix,
    preCompressed: true,
    cacheControl: false,
    // The names of assets carry a hash of their contents.
    setHeaders: (reply, path) =>
      reply.header('cache-control', /\/assets\/[^/]+$/.test(path) ? 'max-age=31536000, immutable' : 'no-cache'),
  })
  app.get(
    '/api/health',
    {
      config: { open: true },
      schema: {
        tags: ['Status'],
        summary: 'Says that the server is up',
        security: [],
        response: { 200: z.object({ healthy: z.literal(true), version: z.string() }) },
      },
    },
    async () => ({ healthy: true as const, version: VERSION }),
  )
  return { app, access }
}

/** Resolves with the URL to reach the server at. `portHelp` says how to choose another port. */
export async function listen(app: App, port: number, hostname: string, portHelp: string): Promise<string> {
  try {
    await app.listen({ port, host: hostname })
  } catch (error) {
    await app.close()
    const unknownAddress = `${hostname} is not an address of this machine.`
    const reasons: Record<string, string> = {
      EADDRINUSE: `Port ${port} is in use by another program. Stop that one, or ${portHelp}.`,
      EACCES: `Port ${port} needs more privileges than this user has: ${portHelp}.`,
      EADDRNOTAVAIL: unknownAddress,
      ENOTFOUND: unknownAddress,
    }
    const reason = reasons[(error as NodeJS.ErrnoException).code ?? '']
    throw new ProxyError('bad_request', reason ?? `Cannot listen on ${hostname}:${port}: ${messageOf(error)}`)
  }
  const reachable = hostname === '0.0.0.0' || hostname === '::' ? '127.0.0.1' : urlHostname(hostname)
  return `http://${reachable}:${(app.server.address() as AddressInfo).port}`
}
