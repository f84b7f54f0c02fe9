import cors from '@fastify/cors'
import rateLimit from '@fastify/rate-limit'
import type { FastifyReply, FastifyRequest } from 'fastify'
import { unquote } from '../../protocol/unquote'
import type { Host } from '../../support/host'
import { HttpError } from '../errors'
import type { App } from '../server'
import { Browsers } from './browsers'
import { isAllowedHost, isAllowedOrigin } from './hosts'
import { addSignInRoutes } from './sign-in'
import { hashSecret } from './token'

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route needs no token. Every other route under `/api` does. */
    open?: boolean
  }
  interface FastifyRequest {
    /** Set where a signed-in browser sent the request. */
    browserId?: string
  }
}

const WRONG_TOKENS_PER_MINUTE = 10

export interface AccessOptions {
  /** Undefined lets every request in that passes the Host and Origin checks. */
  token: string | undefined
  /** How to get the token, for the text of a 401. */
  tokenHelp: string
  /** Asked at each request. */
  allowedHosts(): string[]
  /** How to allow a host, for the text of a 403. */
  hostsHelp: string
  /** Where signed-in browsers are kept. */
  browsersPath: string
  notices: Host['notices']
  /** The page that a sign-in link opens. `origin` is the one that asked for the link. */
  pageUrl(origin: string): string
}

export interface Access {
  createSignInLink(origin: string): string
  isSignedIn(browserId: string): boolean
  /** Counts a wrong token, and throws 401 with this message, or 429. For routes that check tokens of their own. */
  refuse(request: FastifyRequest, reply: FastifyReply, message: string): Promise<never>
}

/** A browser cannot give a WebSocket headers, so it offers its secret as a subprotocol. */
export function bearerOf({ headers }: FastifyRequest): string | undefined {
  const inHeader = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1]
  return inHeader ?? /(?:^|,) *bearer\.([^, ]+)/.exec(headers['sec-websocket-protocol'] ?? '')?.[1]
}

/** Puts the Host, Origin and token checks before every route that is added later, and adds the sign-in routes. */
export async function guard(app: App, options: AccessOptions): Promise<Access> {
  const browsers = new Browsers(options.browsersPath, options.token ?? '', options)
  const tokenHash = options.token && hashSecret(options.token)
  const isToken = (given: string) => !tokenHash || hashSecret(unquote(given)) === tokenHash

  app.addHook('onRequest', async ({ headers: { host = '', origin }, socket }) => {
    const allowed = options.allowedHosts()
    if (!isAllowedHost(host, socket.localAddress ?? '', allowed)) {
      throw new HttpError(403, `The host "${host}" is not allowed. ${options.hostsHelp}`)
    }
    if (origin !== undefined && !isAllowedOrigin(origin, host, allowed)) {
      throw new HttpError(403, `The origin "${origin}" is not allowed. ${options.hostsHelp}`)
    }
  })
  // Only an allowed origin gets this far.
  await app.register(cors, { origin: true, methods: ['GET', 'POST', 'PATCH', 'DELETE'] })
  await app.register(rateLimit, { global: false })
  const countWrongToken = app.createRateLimit({ max: WRONG_TOKENS_PER_MINUTE, timeWindow: 60_000 })

  // Only wrong tokens are counted and refused: all local callers share one address, so a stranger could otherwise
  // lock the owner out.
  const refuse: Access['refuse'] = async (request, reply, message) => {
    const count = await countWrongToken(request)
    if (count.isAllowed || !count.isExceeded) throw new HttpError(401, message)
    reply.header('retry-after', count.ttlInSeconds)
    throw new HttpError(429, `Too many wrong tokens. ${message}`)
  }

  app.decorateRequest('browserId')
  app.addHook('onRequest', async (request, reply) => {
    const { url, config } = request.routeOptions
    if (!tokenHash || !url?.startsWith('/api/') || config.open) return
    const given = bearerOf(request)
    if (!given) throw new HttpError(401, `Send a token as "Authorization: Bearer <token>". ${options.tokenHelp}`)
    if (isToken(given)) return
    request.browserId = browsers.recognize(given)?.id
    if (!request.browserId) return refuse(request, reply, `That token is wrong. ${options.tokenHelp}`)
    // Sockets and streams are GETs and POSTs. A browser that signs itself out still gets its answer.
    if (request.method === 'DELETE') return
    const untrack = browsers.track(request.browserId, () => request.socket.destroy())
    reply.raw.once('close', untrack)
  })

  const createSignInLink = (origin: string) => `${options.pageUrl(origin)}#/sign-in/${browsers.createCode()}`
  const isSignedIn = (browserId: string) => browsers.list().some(({ id }) => id === browserId)
  const access = { createSignInLink, isSignedIn, refuse }
  addSignInRoutes(app, { ...access, browsers, isToken, tokenHelp: options.tokenHelp })
  return access
}
