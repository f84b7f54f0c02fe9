import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { WebSocketServer } from 'ws'

export const WAIT_MS = Number(process.env.RIG_WAIT_MS ?? 60_000)

const matches = (actual, wanted) =>
  wanted instanceof RegExp
    ? wanted.test(typeof actual === 'string' ? actual : (JSON.stringify(actual) ?? ''))
    : typeof wanted === 'object' && wanted !== null
      ? Object.entries(wanted).every(([key, value]) => matches(actual?.[key], value))
      : actual === wanted

/** A protocol client that records every event, so that a test can wait for one. */
export class Peer extends EventEmitter {
  events = []
  socket

  attach(socket) {
    this.socket = socket
    socket.on('error', () => {})
    socket.on('message', (frame) => {
      const event = JSON.parse(frame.toString())
      this.events.push(event)
      this.emit('event', event)
    })
    return this
  }

  /** The first event, past or future, that has these fields (a RegExp tests a value's text) or passes this test. */
  waitFor(wanted, { from = 0, timeout = WAIT_MS } = {}) {
    const test = typeof wanted === 'function' ? wanted : (event) => matches(event, wanted)
    const seen = this.events.slice(from).find(test)
    if (seen) return Promise.resolve(seen)
    const failure = new Error()
    return new Promise((resolve, reject) => {
      const listener = (event) => {
        if (!test(event)) return
        clearTimeout(timer)
        this.off('event', listener)
        resolve(event)
      }
      const timer = setTimeout(() => {
        this.off('event', listener)
        const last = this.events.slice(-8).map((event) => JSON.stringify(event).slice(0, 600))
        const text = JSON.stringify(wanted, (_, value) => (value instanceof RegExp ? String(value) : value))
        reject(
          Object.assign(failure, { message: `No event matched ${text ?? wanted}. The last were:\n${last.join('\n')}` }),
        )
      }, timeout)
      this.setMaxListeners(0).on('event', listener)
    })
  }

  /** Like `waitFor`, for events from now on. */
  next(wanted, options = {}) {
    return this.waitFor(wanted, { ...options, from: this.events.length })
  }

  all(wanted) {
    return this.events.filter((event) => matches(event, wanted))
  }

  /** Resolves with the command's answer, which may be an `error`. */
  send(type, fields = {}) {
    const command = { id: randomUUID(), type, ...fields }
    const answer = this.next({ replyTo: command.id })
    this.socket.send(JSON.stringify(command))
    return answer
  }

  /** Like `send`, but rejects on an `error`. */
  async call(type, fields = {}) {
    const answer = await this.send(type, fields)
    if (answer.type === 'error') throw new Error(`${type} failed with ${answer.code}: ${answer.message}`)
    return answer
  }

  /** Creates a window and waits until Claude takes input. */
  async openWindow(fields) {
    const window = await this.call('create_window', fields)
    await this.waitFor({ type: 'status', windowId: window.windowId, status: 'idle' })
    return window
  }
}

/** A backend on loopback. `env` points the product at it. */
export async function startBackend({ token = 'device-token-for-tests' } = {}) {
  const verifyClient = ({ req }, done) => done(req.headers.authorization === `Bearer ${token}`, 401)
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, verifyClient })
  await once(server, 'listening')
  const backend = new Peer()
  server.on('connection', (socket) => backend.attach(socket))
  const url = `ws://127.0.0.1:${server.address().port}`
  return Object.assign(backend, {
    url,
    token,
    server,
    env: { SERVER_URL: url, PROXY_TOKEN: token },
    close() {
      for (const socket of server.clients) socket.terminate()
      server.close()
    },
  })
}
