import { z } from 'zod'
import { unquote } from './unquote'

/**
 * `answer` is the event that replies to the command. `changes` marks a command that alters something:
 * its `id` is remembered, so that a repeat is not carried out again.
 */
export function command<Fields extends z.ZodRawShape, const Answer extends string = 'ok'>(
  doc: string,
  fields: Fields,
  { answer, changes = false }: { answer?: Answer; changes?: boolean } = {},
) {
  return { doc, fields: z.object(fields), answer: (answer ?? 'ok') as NoInfer<Answer>, changes }
}

export function event<Fields extends z.ZodRawShape>(doc: string, fields: Fields) {
  return { doc, fields: z.object(fields) }
}

/** claude-cli-proxy's backends hold tmux window numbers, and may send them as numbers. */
export const windowId = z.union([z.string().min(1).max(100), z.int().transform(String)])
export const sessionId = z.guid('must be a session id (a UUID)')
export const filePath = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes('\0'), 'must not contain a NUL character')
/** A client that sends `.` means its own folder, which we cannot know. */
export const folderPath = filePath.refine(
  (path) => /^[/~]/.test(unquote(path)),
  'must start with / or ~, as the server does not know your current folder. In a shell, use $PWD.',
)
