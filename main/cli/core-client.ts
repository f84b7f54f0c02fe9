import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { WebSocket } from 'ws'
import { readVariables } from '../core/variables'
import type { Answer, CommandInput, CommandType, Event } from '../protocol'
import { Emitter, type Unsubscribe } from '../support/emitter'
import { socketPath } from '../support/socket-path'

export interface CoreClient {
  /** The app is not running, and this process stands in for it until `close`. */
  isBrief: boolean
  call<T extends CommandType>(type: T, fields: CommandInput<T>): Promise<Answer<T>>
  onEvent(listener: (event: Event) => void): Unsubscribe
  close(): Promise<void>
}

/** The running core, or undefined where there is none. */
export async function connectToCore(): Promise<CoreClient | undefined> {
  const path = socketPath(readVariables().stateDir)
  const socket = new WebSocket('ws://core/', { createConnection: () => connect(path) })
  const opened = await once(socket, 'open').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ECONNREFUSED') return undefined
    throw new Error(`Claude Proxy is starting or not answering (${error.message}). Try again in a moment.`)
  })
  if (!opened) return undefined
  const events = new Emitter<Event>()
  socket.on('message', (frame) => events.emit(JSON.parse(frame.toString()))).on('error', () => {})
  return {
    isBrief: false,
    onEvent: events.subscribe,
    call: <T extends CommandType>(type: T, fields: CommandInput<T>) =>
      new Promise<Answer<T>>((resolve, reject) => {
        const id = randomUUID()
        socket.once('close', () => reject(new Error('Claude Proxy stopped before it answered.')))
        events.subscribe((event) => {
          if (event.replyTo !== id) return
          if (event.type === 'error') reject(new Error(event.message))
          else resolve(event as Answer<T>)
        })
        socket.send(JSON.stringify({ ...fields, type, id }))
      }),
    close: async () => socket.terminate(),
  }
}

/** The running core; or one in this process, so that subcommands work while the app is down. */
export async function reachCore(): Promise<CoreClient> {
  const running = await connectToCore()
  if (running) return running
  const { core, close } = await (await import('../product')).startProduct({ isBrief: true })
  // Nobody else will ever see these.
  for (const { id, message } of core.host.notices.list()) if (id.startsWith('damaged:')) console.error(message)
  return { isBrief: true, call: core.call, onEvent: core.onEvent, close }
}

export async function withCore<T>(use: (core: CoreClient) => Promise<T>): Promise<T> {
  const core = await reachCore()
  try {
    return await use(core)
  } finally {
    await core.close()
  }
}
