import { z } from 'zod'
import { messageOf, ProxyError } from './errors'
import { type CommandFields, type CommandType, commands, type Event } from './index'

export type ParsedCommand = { [K in CommandType]: { type: K; fields: CommandFields<K> } }[CommandType]

const commandId = z.union([z.string().min(1).max(200), z.number()])
const envelope = z.object({ type: z.string(), id: commandId.nullish() })

export const describeIssues = (error: z.ZodError): string =>
  error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `\`${path.join('.')}\`: ${message}` : message))
    .join('; ')

export function parseFrame(text: string): unknown {
  try {
    return JSON.parse(text.trim())
  } catch {
    throw new ProxyError('bad_request', 'The frame is not JSON. Send one JSON object per frame.')
  }
}

/** The `id` of a frame that may be malformed in other ways, so that its error can still name it. */
export const idOf = (frame: unknown): string | number | undefined =>
  typeof frame === 'object' && frame !== null && 'id' in frame ? commandId.safeParse(frame.id).data : undefined

export function parseCommand(frame: unknown): ParsedCommand {
  const head = envelope.safeParse(frame)
  if (!head.success)
    throw new ProxyError('bad_request', `A command is an object with a \`type\`. ${describeIssues(head.error)}`)
  if (!Object.hasOwn(commands, head.data.type)) {
    throw new ProxyError('unknown_command', `There is no command "${head.data.type.slice(0, 100)}".`)
  }
  const type = head.data.type as CommandType
  // Backends write null for a field that they do not have.
  const given = Object.fromEntries(Object.entries(frame as object).filter(([, value]) => value !== null))
  const fields = commands[type].fields.safeParse(given)
  if (!fields.success) throw new ProxyError('bad_request', `${type}: ${describeIssues(fields.error)}`)
  return { type, fields: fields.data } as ParsedCommand
}

export const errorEvent = (error: unknown): Event<'error'> => ({
  type: 'error',
  code: error instanceof ProxyError ? error.code : 'internal',
  message: messageOf(error),
})
