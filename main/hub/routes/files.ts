import type { Readable } from 'node:stream'
import multipart from '@fastify/multipart'
import type { FastifyRequest } from 'fastify'
import { z } from 'zod'
import { failures } from '../../http/errors'
import type { App } from '../../http/server'
import { attachment, MAX_DOWNLOAD_BYTES, ProxyError } from '../../protocol'
import { TOO_LARGE } from '../attachments'
import type { Hub } from '../hub'

const tags = ['Attachments']
/** Room for a form's own lines around the file. */
const FORM_BYTES = 64 * 1024

async function uploadOf(request: FastifyRequest): Promise<{ file: Readable; filename?: string }> {
  if (Number(request.headers['content-length']) > MAX_DOWNLOAD_BYTES + FORM_BYTES) throw TOO_LARGE
  const upload = request.isMultipart() ? await request.file() : { file: request.raw }
  if (!upload) throw new ProxyError('bad_request', 'The form has no file.')
  return upload
}

export async function addFileRoutes(app: App, { attachments, originOf }: Hub): Promise<void> {
  await app.register(async (scope: App) => {
    scope.removeAllContentTypeParsers()
    scope.addContentTypeParser('*', (_request, _body, done) => done(null))
    // The store enforces the limit. The form's own would cut the file short.
    await scope.register(multipart, { limits: { fileSize: Number.MAX_SAFE_INTEGER } })
    scope.post(
      '/api/files',
      {
        schema: {
          tags,
          summary: 'Stores an attachment, and gives an entry for the `files` of `send_message`',
          description:
            'The body is the file, with `name` in the query; or a form with one file. The URL lasts 48 hours.',
          querystring: z.object({ name: attachment.shape.name.optional() }),
          response: { 200: attachment.extend({ expiresAt: z.number() }), ...failures({ 413: 'over 100 MB' }) },
        },
      },
      async (request) => {
        const { file, filename } = await uploadOf(request)
        const { id, expires, signature } = await attachments.store(file)
        const url = `${originOf(request)}/api/files/${id}?expires=${expires}&signature=${signature}`
        return { url, name: request.query.name || filename || 'attachment', expiresAt: expires }
      },
    )
  })

  app.get(
    '/api/files/:id',
    {
      config: { open: true },
      schema: {
        tags,
        summary: 'Downloads an attachment by its signed URL',
        security: [],
        params: z.object({ id: z.uuid() }),
        querystring: z.object({ expires: z.coerce.number(), signature: z.string() }),
      },
    },
    async ({ params, query }, reply) => {
      const { size, stream } = await attachments.read({ ...params, ...query })
      // Never a page of our origin, whatever it holds.
      const headers = { 'content-disposition': 'attachment', 'content-length': size, 'cache-control': 'no-store' }
      return reply.type('application/octet-stream').headers(headers).send(stream)
    },
  )
}
