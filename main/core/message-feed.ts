import { setImmediate as yieldTurn } from 'node:timers/promises'
import type { Logger } from 'pino'
import type { Event } from '../protocol'
import type { Windows } from '../windows'

export type Cursors = Record<string, string>

/**
 * One client's `message` events, each window's in order. A client that asks for a replay, or reads too slowly, is
 * served from the transcripts until it reaches the present, so nothing is queued in memory.
 */
export class MessageFeed {
  /** For each window being replayed, where the client is. */
  private readonly behind = new Map<string, { cursor: string }>()
  private isHeld = false

  constructor(
    private readonly windows: Pick<Windows, 'messagesAfter'>,
    private readonly peer: { send(event: Event): void; drained?(): Promise<void> | undefined },
    private readonly log: Logger,
  ) {}

  /** Sends nothing until the next `replay`. */
  hold(): void {
    this.isHeld = true
    this.behind.clear()
  }

  live(event: Event<'message'>): void {
    if (this.isHeld || this.behind.has(event.windowId)) return
    this.peer.send(event)
    if (this.peer.drained?.()) this.replay({ [event.windowId]: event.cursor })
  }

  replay(cursors: Cursors): void {
    this.isHeld = false
    for (const [windowId, cursor] of Object.entries(cursors)) {
      const position = { cursor }
      this.behind.set(windowId, position)
      this.catchUp(windowId, position).catch((error) => {
        this.behind.delete(windowId)
        this.log.error({ err: error, windowId }, 'a transcript could not be replayed')
      })
    }
  }

  private async catchUp(windowId: string, position: { cursor: string }): Promise<void> {
    for (;;) {
      await (this.peer.drained?.() ?? yieldTurn())
      if (this.behind.get(windowId) !== position) return
      const batch = this.windows.messagesAfter(windowId, position.cursor)
      // In the same turn as the read, so that no live message falls between the two.
      if (!batch) return void this.behind.delete(windowId)
      position.cursor = batch.cursor
      for (const event of batch.events) this.peer.send(event)
    }
  }
}
