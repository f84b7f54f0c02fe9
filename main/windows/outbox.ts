import { join } from 'node:path'
import { z } from 'zod'
import { attachment, type Delivery, delivery } from '../protocol'
import type { Host } from '../support/host'
import { Journal } from '../support/journal'

/** How many ended deliveries `sync_state` lists. */
const RECENT = 200

const item = delivery.omit({ unread: true }).extend({
  kind: z.enum(['message', 'command', 'capture']),
  /** These three are dropped once it has ended. */
  text: z.string().optional(),
  /** Still to be downloaded. */
  files: z.array(attachment).optional(),
  images: z.array(z.string()).optional(),
  stage: z.enum(['pasted', 'entered']).optional(),
  /** The window's cursor when it was typed, and what to know its record by. */
  typedAt: z.string().optional(),
  fingerprint: z.string().optional(),
  /** Its record in the transcript. */
  messageId: z.string().optional(),
})
export type Item = z.infer<typeof item>

const isUnread = ({ kind, state, messageId }: Item) => kind === 'message' && state === 'accepted' && !messageId

export function toDelivery(item: Item): Delivery {
  const { windowId, deliveryId, state, reason, preview } = item
  return { windowId, deliveryId, state, reason, preview, unread: isUnread(item) || undefined }
}

/** Everything that is or was to be typed into a window, on disk before anyone is told of it. */
export class Outbox {
  private readonly journal: Journal<Item>
  private readonly deliveryIdByMessage = new Map<string, string>()

  constructor(host: Host) {
    this.journal = new Journal(join(host.stateDir, 'outbox.jsonl'), item, host, ({ state }) => state === 'queued')
    for (const item of this.journal.values()) this.index(item)
  }

  get(deliveryId: string): Item | undefined {
    return this.journal.get(deliveryId)
  }

  /** What is still to be typed, or was typed and is not in the transcript yet; oldest first. */
  unfinished(windowId: string): Item[] {
    return this.journal
      .values()
      .filter((item) => item.windowId === windowId && (item.state === 'queued' || isUnread(item)))
  }

  deliveries(): Delivery[] {
    const messages = this.journal.values().filter((item) => item.kind === 'message')
    return messages
      .filter((item, index) => item.state === 'queued' || index >= messages.length - RECENT)
      .map(toDelivery)
  }

  deliveryIdOf(messageId: string): string | undefined {
    return this.deliveryIdByMessage.get(messageId)
  }

  /** Changes the item in place, and stores it. */
  update(item: Item, changes: Partial<Item> = {}): void {
    const isNew = !this.journal.get(item.deliveryId)
    Object.assign(item, changes)
    if (item.state !== 'queued') Object.assign(item, { text: undefined, files: undefined, images: undefined })
    this.journal.set(item.deliveryId, item, {
      durable: (isNew && item.state === 'queued') || changes.stage === 'entered',
    })
    this.index(item)
  }

  close(): void {
    this.journal.close()
  }

  private index({ messageId, deliveryId }: Item): void {
    if (messageId) this.deliveryIdByMessage.set(messageId, deliveryId)
  }
}
