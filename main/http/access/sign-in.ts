import { z } from 'zod'
import { failures, OK, ok } from '../errors'
import type { App } from '../server'
import type { Access } from '.'
import { type Browsers, browser, LINK_MINUTES } from './browsers'

interface SignIn extends Access {
  browsers: Browsers
  isToken(given: string): boolean
  tokenHelp: string
}

export function addSignInRoutes(app: App, { browsers, isToken, tokenHelp, refuse, createSignInLink }: SignIn): void {
  const tags = ['Sign-in']

  app.post(
    '/api/sign-in',
    {
      config: { open: true },
      schema: {
        tags,
        summary: "Trades a link's code, or the token, for a browser's own secret",
        security: [],
        body: z.object({ code: z.string().optional(), token: z.string().optional() }),
        response: { 200: z.object({ secret: z.string() }), ...failures({ 401: 'wrong, used or expired' }) },
      },
    },
    async (request, reply) => {
      const { code, token = '' } = request.body
      if (code ? browsers.redeemCode(code) : isToken(token)) {
        return { secret: browsers.signIn(request.headers['user-agent']) }
      }
      const why = code ? `A link works once, within ${LINK_MINUTES} minutes.` : 'That token is wrong.'
      return refuse(request, reply, `${why} ${tokenHelp}`)
    },
  )

  app.post(
    '/api/sign-in-links',
    { schema: { tags, summary: 'Makes a one-time sign-in link', response: { 200: z.object({ url: z.string() }) } } },
    async ({ headers }) => ({ url: createSignInLink(headers.origin ?? `http://${headers.host}`) }),
  )

  app.get(
    '/api/browsers',
    {
      schema: {
        tags,
        summary: 'Lists the browsers that are signed in',
        response: { 200: z.array(browser.extend({ current: z.boolean() })) },
      },
    },
    async ({ browserId }) => browsers.list().map((browser) => ({ ...browser, current: browser.id === browserId })),
  )

  app.delete(
    '/api/browsers/:id',
    {
      schema: {
        tags,
        summary: 'Signs a browser out and cuts its connections',
        params: z.object({ id: z.string() }),
        response: { 200: ok, ...failures({ 404: 'not signed in' }) },
      },
    },
    async ({ params }) => {
      browsers.signOut(params.id)
      return OK
    },
  )
}
