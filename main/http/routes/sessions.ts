import { Readable } from 'node:stream'
import { z } from 'zod'
import { sessionMessage } from '../../agent/turn'
import type { Core } from '../../core'
import { commands, searchHit } from '../../protocol'
import { failures, OK, ok } from '../errors'
import type { App } from '../server'
import { describeSession, NO_SESSION, sessionParams as params, sessionStatuses, sessionView } from './session-state'

const tags = ['Sessions']
/** Messages are written in pieces of about this many characters. */
const PIECE_LENGTH = 64 * 1024

/** Piece by piece, so that a session of any size takes little memory. */
async function* jsonArray(items: AsyncIterable<object> | Iterable<object>): AsyncGenerator<string> {
  let piece = '['
  let separator = ''
  for await (const item of items) {
    piece += separator + JSON.stringify(item)
    separator = ','
    if (piece.length < PIECE_LENGTH) continue
    yield piece
    piece = ''
  }
  yield `${piece}]`
}

export function addSessionRoutes(app: App, core: Core): void {
  const { history } = core

  app.get(
    '/api/session/:id',
    {
      schema: { tags, summary: 'Describes a session', params, response: { 200: sessionView, ...failures(NO_SESSION) } },
    },
    async ({ params: { id } }) => ({ ...(await describeSession(core, id)), status: sessionStatuses(core)(id) }),
  )

  app.patch(
    '/api/session/:id',
    {
      schema: {
        tags,
        summary: 'Renames a session, for Claude Code too',
        params,
        body: commands.rename_session.fields.pick({ title: true }),
        response: { 200: ok, ...failures({ 400: 'no title', ...NO_SESSION }) },
      },
    },
    async ({ params, body }) => {
      await history.rename(params.id, body.title)
      return OK
    },
  )

  app.delete(
    '/api/session/:id',
    {
      schema: {
        tags,
        summary: 'Stops any run and removes the transcript',
        params,
        response: { 200: ok, ...failures({ ...NO_SESSION, 409: 'live in a terminal' }) },
      },
    },
    async ({ params }) => {
      await core.call('delete_session', { sessionId: (await describeSession(core, params.id)).id })
      return OK
    },
  )

  app.get(
    '/api/session/:id/message',
    {
      schema: {
        tags,
        summary: "Reads messages, as the SDK's `getSessionMessages` gives them",
        params,
        querystring: z.object({
          offset: z.coerce.number().int().optional().describe('A negative one counts from the end'),
          limit: z.coerce.number().int().min(1).optional(),
        }),
        response: { 200: z.array(sessionMessage), ...failures(NO_SESSION) },
      },
    },
    async ({ params: { id }, query }, reply) => {
      const hasTranscript = 'path' in (await describeSession(core, id))
      const messages = hasTranscript ? await history.sessionMessages(id, query) : []
      const body = Readable.from(jsonArray(messages), { objectMode: false })
      return reply.type('application/json; charset=utf-8').send(body as never)
    },
  )

  app.get(
    '/api/search',
    {
      schema: {
        tags,
        summary: 'Searches prompts, replies and tool calls in every project',
        description: 'While the index is being built, the answer has the header `X-Index-Complete: false`.',
        querystring: z.object({
          q: commands.search.fields.shape.query,
          limit: z.coerce.number().pipe(commands.search.fields.shape.limit.unwrap()).optional(),
        }),
        response: { 200: z.array(searchHit), ...failures({ 400: 'no `q`' }) },
      },
    },
    async ({ query }, reply) => {
      const { hits, index } = await history.search(query.q, query.limit)
      return reply.header('x-index-complete', String(index.complete)).send(hits)
    },
  )
}
