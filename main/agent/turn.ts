import { z } from 'zod'
import type { Prompt, Question } from '../protocol'
import { filePath } from '../protocol/define'

/** Strings reach `claude` as arguments or variables, which cannot hold a NUL. */
const argument = z.string().regex(/^[^\0]*$/, 'must not contain a NUL character')

/** All that a caller can set. Other keys are dropped. */
export const runOptions = z.object({
  model: argument.trim().min(1).optional().describe('An alias or a model id'),
  maxTurns: z.int().min(1).optional().describe('The run fails past this many replies of the model'),
  systemPrompt: z.string().optional().describe("Appended to Claude Code's own"),
  allowedTools: z
    .array(argument.trim().min(1))
    .optional()
    .describe('A whitelist: these are approved, and no other can run'),
  maxBudgetUsd: z.number().positive().optional().describe('The run fails once it has cost more'),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  additionalDirectories: z.array(filePath).optional().describe('More folders to work in'),
  env: z.record(argument, argument).optional().describe('Added to the environment'),
  thinking: z.object({ type: z.literal('enabled'), budget_tokens: z.int().min(1024) }).optional(),
})
export type RunOptions = z.infer<typeof runOptions>

export const contentBlock = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    // `base64` wraps its lines.
    data: z
      .string()
      .overwrite((data) => data.replace(/\s/g, ''))
      .refine((data) => data && !/[^A-Za-z0-9+/=]/.test(data), 'must be base64, with no `data:` before it')
      .describe('base64'),
  }),
])
export type ContentBlock = z.infer<typeof contentBlock>

export const sessionMessage = z.object({
  type: z.string(),
  uuid: z.string(),
  session_id: z.string(),
  message: z.unknown().describe('As in the Messages API'),
  parent_tool_use_id: z.string().nullable(),
})
export type SessionMessage = z.infer<typeof sessionMessage>

export const turnResult = z.object({
  sessionId: z.string(),
  cost: z.number().describe('Of this turn, in US dollars'),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
  permissionDenials: z.array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: z.unknown() })),
})
/** `error` says why the turn failed. */
export type TurnResult = z.infer<typeof turnResult> & { error?: string }

export interface TurnRequest {
  cwd: string
  content: ContentBlock[]
  bypassPermissions: boolean
  options: RunOptions
  /** False denies whatever would prompt. */
  canAsk: boolean
}

export type TurnEvent =
  | { name: 'session'; data: { sessionId: string } }
  | { name: 'message'; data: SessionMessage }
  | { name: 'delta'; data: { text: string } }
  | { name: 'ask_user'; data: { promptId: string; questions: Question[] } }
  | { name: 'permission'; data: Pick<Prompt, 'promptId' | 'tool'> }

export type TurnListener = (event: TurnEvent) => void

export const ABORTED = 'aborted'
export const NOBODY_TO_ASK = 'Nobody can be asked during this request. Go on without it, or say what you need.'

export const promptEvent = ({ promptId, questions, tool }: Prompt): TurnEvent =>
  questions ? { name: 'ask_user', data: { promptId, questions } } : { name: 'permission', data: { promptId, tool } }

export const emptyResult = (sessionId: string): TurnResult => ({
  sessionId,
  cost: 0,
  tokens: { input: 0, output: 0, cache: { read: 0, write: 0 } },
  permissionDenials: [],
})

export type Usage = Partial<Record<`${'input' | 'output' | `cache_${'read' | 'creation'}_input`}_tokens`, number>>

export function addUsage({ tokens }: TurnResult, usage: Usage): void {
  tokens.input += usage.input_tokens ?? 0
  tokens.output += usage.output_tokens ?? 0
  tokens.cache.read += usage.cache_read_input_tokens ?? 0
  tokens.cache.write += usage.cache_creation_input_tokens ?? 0
}
