import { z } from 'zod'

export const errorCode = z.enum([
  'bad_request',
  'unknown_command',
  'too_large',
  'too_many',
  'not_found',
  'forbidden',
  'unknown_window',
  'window_stopped',
  'missing_folder',
  'missing_program',
  'session_busy',
  'stale_prompt',
  'download_failed',
  'tmux_failed',
  'timeout',
  'offline',
  'internal',
])
export type ErrorCode = z.infer<typeof errorCode>

/** A failure that the user can act on. Its message names the cause and the remedy. */
export class ProxyError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message)
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
