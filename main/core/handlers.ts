import type { AnswerType, CommandFields, CommandType, Event, EventFields } from '../protocol'
import type { TerminalStreams } from './terminal-streams'

/** The client that sent a command. */
export interface Caller {
  /** The backend, as against someone on this machine. */
  readonly isRemote: boolean
  readonly streams: TerminalStreams
  /** Sends an event to this client alone. */
  send(event: Event): void
  /** Sends the messages after these cursors, once the current command has been answered. */
  replay(cursors?: Record<string, string>): void
  /** Runs when the client goes. */
  onClose(cleanUp: () => void): void
}

// biome-ignore lint/suspicious/noConfusingVoidType: a handler that answers `ok` returns nothing
type Result<T extends CommandType> = AnswerType<T> extends 'ok' ? void : EventFields<AnswerType<T>>

/** Returns the fields of the command's answer. It fails by throwing a ProxyError. */
export type Handler<T extends CommandType> = (
  fields: CommandFields<T> & { id?: string },
  caller: Caller,
) => Result<T> | Promise<Result<T>>

export type Handlers<T extends CommandType = CommandType> = { [K in T]: Handler<K> }
