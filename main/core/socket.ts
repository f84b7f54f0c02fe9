import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import { createServer, get, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { json, text } from 'node:stream/consumers'
import { lock } from 'proper-lockfile'
import type { HookCall } from '../claude/hooks'
import { messageOf, ProxyError } from '../protocol'
import { socketPath } from '../support/socket-path'

const ASK_TIMEOUT_MS = 3000

export class AlreadyRunning extends ProxyError {
  constructor(stateDir: string, owner: string) {
    super('session_busy', `Claude Proxy is already running for ${stateDir}, as ${owner}. Quit it first.`)
  }
}

/** Who listens on the socket; undefined where it is a dead core's leftover. */
function askOwner(path: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    get({ socketPath: path, path: '/owner', agent: false, signal: AbortSignal.timeout(ASK_TIMEOUT_MS) }, (response) =>
      resolve(text(response)),
    ).on('error', (error) => resolve(error.name === 'AbortError' ? 'a process that does not answer' : undefined))
  })
}

/**
 * The Unix socket by which hooks and subcommands reach the core. Listening on it is also the lock on the
 * state folder: unlike a lock file, that ends with the process, however the process ends.
 */
export class CoreSocket {
  readonly server: Server = createServer((request, response) => void this.respond(request, response))
  private onReady?: (hearHook: (call: HookCall) => Promise<object | undefined>) => void
  /** Hooks that come while the windows are being found wait for that. */
  private readonly ready = new Promise<(call: HookCall) => Promise<object | undefined>>((resolve) => {
    this.onReady = resolve
  })

  static async claim(stateDir: string): Promise<CoreSocket> {
    const path = socketPath(stateDir)
    // Only keeps two cores that start at once from both replacing a leftover.
    const unlock = await lock(path, {
      realpath: false,
      stale: 5000,
      retries: { retries: 80, factor: 1, minTimeout: 100 },
    })
    try {
      const owner = await askOwner(path)
      if (owner) throw new AlreadyRunning(stateDir, owner)
      rmSync(path, { force: true })
      const socket = new CoreSocket()
      await once(socket.server.listen(path), 'listening')
      chmodSync(path, 0o600)
      return socket
    } finally {
      await unlock()
    }
  }

  serveHooks(hearHook: (call: HookCall) => Promise<object | undefined>): void {
    this.onReady?.(hearHook)
  }

  close(): void {
    this.server.close()
    this.server.closeAllConnections()
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://core')
    if (pathname !== '/hook') return void response.end(`process ${process.pid}`)
    const controller = new AbortController()
    response.on('close', () => response.writableEnded || controller.abort())
    try {
      const [target, event, pid] = ['target', 'event', 'pid'].map((name) => searchParams.get(name) ?? '')
      const call = {
        target: target ?? '',
        event: event ?? '',
        pid: Number(pid),
        body: await json(request),
        signal: controller.signal,
      }
      const output = await (await this.ready)(call)
      response.end(output && JSON.stringify(output))
    } catch (error) {
      // With this status curl prints nothing, so Claude goes on as if there were no hook.
      response.writeHead(400).end(messageOf(error))
    }
  }
}
