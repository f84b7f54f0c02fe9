import { z } from 'zod'
import { command, event } from './define'
import { deviceCommands, deviceEvents, linkState, notice } from './device'
import { errorCode } from './errors'
import { fileCommands, fileEvents } from './files'
import { historyCommands, historyEvents } from './history'
import { run, runCommands, runEvents } from './runs'
import { terminalCommands, terminalEvents } from './terminals'
import { delivery, windowCommands, windowEvents, windowInfo } from './windows'

export * from './connection-string'
export * from './device'
export * from './errors'
export * from './files'
export * from './history'
export * from './limits'
export * from './messages'
export * from './prompts'
export * from './runs'
export * from './windows'

export const commands = {
  sync_state: command(
    'Gives the whole state, then each `message` after the given cursors. An empty cursor means the start.',
    { cursors: z.record(z.string(), z.string()).optional() },
    { answer: 'sync_state' },
  ),
  ...windowCommands,
  ...runCommands,
  ...terminalCommands,
  ...historyCommands,
  ...fileCommands,
  ...deviceCommands,
}

export const events = {
  sync_state: event('The whole state. The first frame of every uplink connection has `hello: true`.', {
    hello: z.literal(true).optional(),
    version: z.string(),
    device: z.object({ name: z.string(), platform: z.string(), home: z.string() }),
    windows: z.array(windowInfo),
    deliveries: z.array(delivery),
    runs: z.array(run),
    link: linkState,
    notices: z.array(notice),
  }),
  ok: event('The command was carried out.', {}),
  error: event('`message` gives the cause and the remedy.', {
    code: errorCode,
    message: z.string(),
    windowId: z.string().optional(),
  }),
  ...windowEvents,
  ...runEvents,
  ...terminalEvents,
  ...historyEvents,
  ...fileEvents,
  ...deviceEvents,
}

export type CommandType = keyof typeof commands
export type EventType = keyof typeof events

/** A command's fields as a client writes them, and as its handler gets them. */
export type CommandInput<T extends CommandType> = z.input<(typeof commands)[T]['fields']>
export type CommandFields<T extends CommandType> = z.output<(typeof commands)[T]['fields']>
type Typed<Type, Fields> = Fields extends Record<string, never> ? { type: Type } : { type: Type } & Fields
export type Command<T extends CommandType = CommandType> = {
  [K in T]: Typed<K, CommandInput<K>> & { id?: string | number }
}[T]

export type EventFields<T extends EventType> = z.output<(typeof events)[T]['fields']>
export type Event<T extends EventType = EventType> = {
  [K in T]: Typed<K, EventFields<K>> & { replyTo?: string | number }
}[T]

export type AnswerType<T extends CommandType> = (typeof commands)[T]['answer']
export type Answer<T extends CommandType> = Event<AnswerType<T>>
