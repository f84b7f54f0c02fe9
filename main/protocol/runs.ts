import { z } from 'zod'
import { command, event, sessionId } from './define'
import { prompt } from './prompts'
import { windowStatus } from './windows'

/** A session that is live outside our windows: an API run, or a `claude` in some other terminal. */
export const run = z.object({
  sessionId: z.string(),
  origin: z.enum(['api', 'elsewhere']),
  cwd: z.string(),
  title: z.string(),
  status: windowStatus,
  pid: z.number().optional(),
  prompt: prompt.optional(),
})
export type Run = z.infer<typeof run>

export const runCommands = {
  abort_run: command('Stops an API run.', { sessionId }, { changes: true }),
  take_over_session: command(
    'Ends an idle `claude` that was started elsewhere and resumes its session in a window.',
    { sessionId, confirm: z.literal(true, 'must be true: taking over ends the other process') },
    { answer: 'window_ready', changes: true },
  ),
}

export const runEvents = {
  run: event('A session outside our windows started or changed.', { run }),
  run_closed: event('It is no longer live.', { sessionId: z.string() }),
}
