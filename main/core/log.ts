import { join } from 'node:path'
import { type Logger, levels, pino } from 'pino'
import { createStream } from 'rotating-file-stream'
import { type Event, ProxyError } from '../protocol'

/** Writes `logs/<name>.log`, and keeps three older files of 5 MB. */
export function openLog(stateDir: string, name: string, levelName = 'info'): { log: Logger; close(): Promise<void> } {
  // claude-cli-proxy's .env files use Python's names.
  const level = levelName.toLowerCase().replace('warning', 'warn').replace('critical', 'fatal')
  if (!(level in levels.values) && level !== 'silent') {
    throw new ProxyError('bad_request', `LOG_LEVEL is "${levelName}". Use debug, info, warn, error or silent.`)
  }
  const file = createStream(`${name}.log`, { path: join(stateDir, 'logs'), size: '5M', rotate: 3, mode: 0o600 })
  file.on('error', (error) => console.error(`The log cannot be written: ${error.message}`))
  const redact = ['token', 'proxyToken', '*.token', '*.proxyToken', '*.headers.authorization']
  const log = pino({ level, base: undefined, redact, timestamp: pino.stdTimeFunctions.isoTime }, file)
  return {
    log,
    close: () => {
      log.level = 'silent'
      return new Promise((resolve) => file.end(resolve))
    },
  }
}

/** What happened, never what was said: no text of a conversation reaches the log. */
export function logEvent(log: Logger, event: Event): void {
  const { type } = event
  if (type === 'error') log.warn(event, type)
  else if (type === 'link' || type === 'notices' || type === 'session_changed') log.info(event, type)
  else if (type === 'window_ready')
    log.info({ windowId: event.windowId, sessionId: event.sessionId, cwd: event.cwd }, type)
  else if (type === 'window_closed') log.info({ ...event, screen: undefined }, type)
  else if (type === 'delivery') log[event.state === 'failed' ? 'warn' : 'debug']({ ...event, preview: undefined }, type)
  else if (type === 'status') log.debug(event, type)
  else if (type === 'interactive') log.debug({ windowId: event.windowId, kind: event.prompt.kind }, type)
}
