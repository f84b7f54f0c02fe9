import type { Duplex } from 'node:stream'
import type { FastifyError } from 'fastify'
import { hasZodFastifySchemaValidationErrors } from 'fastify-type-provider-zod'
import { z } from 'zod'
import { type ErrorCode, ProxyError } from '../protocol'

/** A failure whose status no protocol error code stands for. */
export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message)
  }
}

const STATUS_BY_CODE: Record<ErrorCode, number> = {
  bad_request: 400,
  unknown_command: 400,
  missing_folder: 400,
  forbidden: 403,
  not_found: 404,
  unknown_window: 404,
  session_busy: 409,
  stale_prompt: 409,
  window_stopped: 409,
  too_large: 413,
  too_many: 429,
  internal: 500,
  missing_program: 502,
  download_failed: 502,
  tmux_failed: 502,
  offline: 503,
  timeout: 504,
}

export const statusOf = (code: ErrorCode): number => STATUS_BY_CODE[code]

export const ok = z.object({ ok: z.literal(true) })
export const OK = { ok: true } as const

/** A route's failures, for its `response` schema: what each status means there. */
export const failures = (meanings: Record<number, string>) =>
  Object.fromEntries(
    Object.entries(meanings).map(([status, meaning]) => [status, z.object({ error: z.string() }).describe(meaning)]),
  )

export function describeFailure(error: FastifyError, bodyLimit: number): { status: number; message: string } {
  if (error instanceof ProxyError) return { status: statusOf(error.code), message: error.message }
  if (hasZodFastifySchemaValidationErrors(error)) {
    const issues = error.validation.slice(0, 3).map(({ instancePath, message }) => {
      const field = instancePath.slice(1).replaceAll('/', '.')
      return field ? `\`${field}\`: ${message}` : `The ${error.validationContext}: ${message}`
    })
    return { status: 400, message: issues.join('; ') }
  }
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return { status: 413, message: `The body of this request may have ${bodyLimit / 1024 / 1024} MiB.` }
  }
  if (error.code === 'FST_ERR_CTP_INVALID_JSON_BODY') return { status: 400, message: 'The body is not valid JSON.' }
  return { status: error.statusCode ?? 500, message: error.message }
}

/** curl sends `?q=café` as typed. Node refuses that before any route sees it, and would not say why. */
export function explainBadUrl({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (code !== 'HPE_INVALID_URL' || !socket.writable) return
  const body = JSON.stringify({ error: 'The URL must be percent-encoded. With curl, use -G --data-urlencode q=TEXT.' })
  const headers = ['Connection: close', 'Content-Type: application/json', `Content-Length: ${body.length}`]
  socket.end(['HTTP/1.1 400 Bad Request', ...headers, '', body].join('\r\n'))
}
