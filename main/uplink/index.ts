import { isDeepStrictEqual } from 'node:util'
import type { WebSocket } from 'ws'
import type { Core } from '../core'
import { type LinkState, messageOf } from '../protocol'
import { type Backend, dial, probe, Refusal, Replaced } from './dial'
import { serveLink } from './link'
import { ReadPositions } from './read-positions'

const FIRST_DELAY_MS = 1000
const MAX_DELAY_MS = 30_000
/** Keeps many machines from redialling a restarted backend in the same instant. */
const JITTER = 0.2

export const retryDelay = (failures: number, random = Math.random()): number =>
  Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** failures) * (1 - JITTER * random)

/** Lets `doctor` and the connection test try a backend. */
export function offerBackendTest({ doors, settings }: Core): void {
  doors.testBackend = async (serverUrl, token) => {
    // A backend that does not know our probe might drop the live link for it.
    const isLive =
      doors.link.state === 'connected' && serverUrl === settings.values.serverUrl && token === settings.proxyToken
    if (!isLive) await probe({ serverUrl, token, allowInsecure: settings.values.allowInsecureBackend })
  }
}

/** Keeps the outbound connection up for as long as the settings want it. */
export class Uplink {
  private readonly positions: ReadPositions
  private readonly unsubscribe: () => void
  private wanted?: Backend & { connect: boolean }
  private socket?: WebSocket
  private retry?: NodeJS.Timeout
  private failures = 0

  constructor(private readonly core: Core) {
    this.positions = new ReadPositions(core)
    this.unsubscribe = core.settings.onChange(() => this.applySettings())
    this.applySettings()
  }

  /** Starts afresh at once. After sleep, a link that looks open is usually dead. */
  reconnect(): void {
    this.hangUp()
    this.failures = 0
    if (!this.wanted?.serverUrl) this.report({ state: 'unconfigured', reason: 'No backend is set.' })
    else if (!this.wanted.connect) this.report({ state: 'off', reason: 'You disconnected.' })
    else {
      this.report({ state: 'connecting' })
      void this.connect(this.wanted)
    }
  }

  close(): void {
    this.unsubscribe()
    this.hangUp()
    this.positions.flush()
  }

  private applySettings(): void {
    const { values, proxyToken: token } = this.core.settings
    const wanted = {
      serverUrl: values.serverUrl,
      token,
      allowInsecure: values.allowInsecureBackend,
      connect: values.connect,
    }
    if (isDeepStrictEqual(wanted, this.wanted)) return
    this.wanted = wanted
    // From now on, what closes while the link is down is owed to this backend.
    if (wanted.serverUrl) this.positions.of(wanted.serverUrl)
    this.reconnect()
  }

  private async connect(backend: Backend): Promise<void> {
    let socket: WebSocket | undefined
    let outcome: LinkState
    let mayRetry = true
    try {
      const dialling = dial(backend)
      socket = this.socket = dialling.socket
      await dialling.opened
      this.failures = 0
      this.report({ state: 'connected' })
      const reason = await serveLink(this.core, socket, {
        known: () => this.positions.of(backend.serverUrl),
        advance: (cursors) => this.positions.advance(backend.serverUrl, cursors),
      })
      outcome = { state: 'offline', reason }
    } catch (error) {
      // Without a socket, it is the settings that are at fault.
      mayRetry = socket !== undefined && !(error instanceof Replaced)
      outcome = { state: error instanceof Refusal ? 'refused' : 'offline', reason: messageOf(error) }
    }
    if (socket !== this.socket) return
    this.socket = undefined
    this.report(outcome)
    if (mayRetry) this.retry = setTimeout(() => this.connect(backend), retryDelay(this.failures++))
  }

  private hangUp(): void {
    clearTimeout(this.retry)
    const { socket } = this
    this.socket = undefined
    socket?.terminate()
  }

  private report(link: LinkState): void {
    if (isDeepStrictEqual(link, this.core.doors.link)) return
    this.core.doors.link = link
    this.core.host.emit({ type: 'link', ...link })
  }
}
