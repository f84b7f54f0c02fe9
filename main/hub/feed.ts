import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Broadcast, Device } from './device'
import type { Scope } from './store/messages'

/** Where a viewer's events go: a WebSocket or an SSE response. */
export interface Sink {
  send(event: Broadcast['event'], seq?: number): void
  drained(): Promise<void> | undefined
  close(): void
}

/** A device's events for one viewer: stored messages from where it left off, then live ones, each once. */
export class Feed {
  /** The window or run that the viewer has on screen. */
  watching: string | null = null
  /** While a replay runs, its live messages are left to it, as they are stored before they are sent. */
  private readonly replays = new Map<string | undefined, object>()
  private readonly unsubscribe: () => void

  constructor(
    private readonly device: Device,
    private readonly sink: Sink,
    wants: (event: Broadcast['event']) => boolean = ({ type }) => type !== 'session_message',
  ) {
    device.viewers.add(this)
    this.unsubscribe = device.onBroadcast(({ event, seq }) => {
      const isReplayed = event.type === 'message' && (this.replays.has(undefined) || this.replays.has(event.windowId))
      if (!isReplayed && wants(event)) sink.send(event, seq)
    })
  }

  /** Sends the stored messages after a number: one window's, or the whole device's. */
  replay(after: number, { windowId, ...scope }: Scope & { windowId?: string } = {}): void {
    // Cut, the viewer comes back and tries again.
    this.sendStored(after, scope, windowId).catch(() => this.close())
  }

  close(): void {
    this.unsubscribe()
    this.replays.clear()
    this.device.viewers.delete(this)
    this.sink.close()
  }

  private async sendStored(after: number, scope: Scope, windowId: string | undefined): Promise<void> {
    const replay = {}
    this.replays.set(windowId, replay)
    for (let seq = after; this.replays.get(windowId) === replay; ) {
      const page = this.device.messages.after(scope, seq)
      if (page.length === 0) return void this.replays.delete(windowId)
      for (const stored of page) {
        this.sink.send(stored.event, stored.seq)
        seq = stored.seq
      }
      await (this.sink.drained() ?? nextTurn())
    }
  }
}
