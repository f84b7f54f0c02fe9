import { z } from 'zod'

const truncated = z.literal(true).optional()

export const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), truncated }),
  z.object({ type: z.literal('thinking'), text: z.string(), truncated }),
  z.object({ type: z.literal('image'), mediaType: z.string(), data: z.string(), truncated }),
  z.object({
    type: z.literal('tool_use'),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
    truncated,
  }),
  z.object({
    type: z.literal('tool_result'),
    toolUseId: z.string(),
    text: z.string(),
    isError: z.boolean(),
    truncated,
  }),
])
export type Block = z.infer<typeof block>

export const message = z.object({
  id: z.string(),
  role: z.enum(['user', 'assistant']),
  timestamp: z.string(),
  blocks: z.array(block),
  /** Set on what is not conversation: a slash or shell command, its output, Esc, a compaction, an API error. */
  kind: z.enum(['command', 'command_output', 'interrupt', 'compaction', 'error']).optional(),
})
export type Message = z.infer<typeof message>
