import { z } from 'zod'

export const question = z.looseObject({
  question: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.looseObject({ label: z.string(), description: z.string().optional() })).default([]),
})
export type Question = z.infer<typeof question>

export const prompt = z.object({
  promptId: z.string(),
  kind: z.enum(['permission', 'question', 'plan', 'dialog']),
  title: z.string(),
  tool: z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) }).optional(),
  /** What `allow_always` would allow from now on; absent where Claude offers no such rule. */
  alwaysAllows: z.string().optional(),
  questions: z.array(question).optional(),
  plan: z.string().optional(),
  options: z.array(z.string()).optional(),
  screen: z.string().optional(),
})
export type Prompt = z.infer<typeof prompt>

export const promptAnswer = z.object({
  decision: z.enum(['allow', 'allow_always', 'deny']).optional(),
  message: z.string().optional(),
  answers: z.record(z.string(), z.string()).optional(),
  option: z.int().min(0).optional(),
})
export type PromptAnswer = z.infer<typeof promptAnswer>
