import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Broadcast, Device } from './device'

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
  /** While messages are held: the number of each window's first. */
  private held: Map<string, number> | undefined
  private readonly unsubscribe: () => void

  constructor(
    private readonly device: Device,
    private readonly sink: Sink,
    wants: (event: Broadcast['event']) => boolean = ({ type }) => type !== 'session_message',
  ) {
    device.viewers.add(this)
    this.unsubscribe = device.onBroadcast(({ event, seq = 0 }) => {
      if (event.type !== 'message') return wants(event) && sink.send(event)
      if (this.held) this.held.set(event.windowId, this.held.get(event.windowId) ?? seq)
      else if (!this.replays.has(undefined) && !this.replays.has(event.windowId)) sink.send(event, seq)
    })
  }

  /** Keeps new messages from overtaking those that the viewer is about to ask for. */
  hold(): void {
    this.held = new Map()
  }

  /** Ends a hold, and sends each window's messages after a number: the given one, or else where the hold began. */
  resume(after = new Map<string, number>()): void {
    const held = [...(this.held ?? [])].map(([windowId, first]) => [windowId, first - 1] as const)
    this.held = undefined
    for (const [windowId, seq] of new Map([...held, ...after])) this.replay(seq, windowId)
  }

  /** Sends the stored messages after a number: one window's, or the whole device's. */
  replay(after: number, windowId?: string): void {
    // Cut, the viewer comes back and tries again.
    this.sendStored(after, windowId).catch(() => this.close())
  }

  close(): void {
    this.unsubscribe()
    this.replays.clear()
    this.device.viewers.delete(this)
    this.sink.close()
  }

  private async sendStored(after: number, windowId: string | undefined): Promise<void> {
    const { chats, messages } = this.device
    const scope = windowId === undefined ? {} : { chatId: chats.idOf(windowId) ?? '' }
    const replay = {}
    this.replays.set(windowId, replay)
    for (let seq = after; this.replays.get(windowId) === replay; ) {
      const page = messages.after(scope, seq)
      if (page.length === 0) return void this.replays.delete(windowId)
      for (const stored of page) {
        this.sink.send(stored.event, stored.seq)
        seq = stored.seq
      }
      await (this.sink.drained() ?? nextTurn())
    }
  }
}
