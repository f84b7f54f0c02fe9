import type { Logger } from 'pino'
import type { Event } from '../protocol'
import type { Notices } from './notices'

/** What every service is given. */
export interface Host {
  readonly stateDir: string
  readonly claudeConfigDir: string
  readonly log: Logger
  readonly notices: Notices
  /** Sends an event to every client. */
  emit(event: Event): void
}
