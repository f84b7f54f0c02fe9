import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Event } from '../../protocol'
import type { Chats } from './chats'
import type { Database } from './database'

const MIB = 1024 * 1024
/** A page ends with the message that takes it past this size. */
const PAGE_BYTES = 4 * MIB
/** The oldest messages go first. The machine's transcripts still have them. */
const MAX_BYTES_PER_DEVICE = 1024 * MIB
const ERASE_BATCH = 200

/** Which of a device's messages; all of them by default. */
export interface Scope {
  chatId?: string
  sessionId?: string
}

export interface StoredMessage {
  seq: number
  event: Event<'message'>
}

type NewMessage = Record<'deviceId' | 'windowId' | 'sessionId' | 'messageId' | 'cursor' | 'frame', string>

/** Inserts nothing for a repeat, or where the window has no chat. */
const messageInsert = (db: Database) =>
  db.template<NewMessage & { size: number }>((slot) => {
    const given = ['sessionId', 'messageId', 'cursor', 'size', 'frame'] as const
    const row = db.query
      .selectFrom('chats')
      .select(['deviceId', 'id', ...given.map((name) => slot(name).as(name))])
      .where('deviceId', '=', slot('deviceId'))
      .where('agentWindowId', '=', slot('windowId'))
    const insert = db.query.insertInto('messages').columns(['deviceId', 'chatId', ...given])
    return insert.expression(row).onConflict((conflict) => conflict.doNothing())
  })

/** The hub's copy of one device's messages, numbered in the order of their arrival. */
export class Messages {
  private readonly insert: ReturnType<typeof messageInsert>

  constructor(
    private readonly db: Database,
    private readonly deviceId: string,
    private readonly chats: Chats,
  ) {
    this.insert = messageInsert(db)
  }

  /** Stores a message together with its cursor. Gives its number, or nothing for a repeat. */
  add(event: Event<'message'>): number | undefined {
    const { windowId, sessionId, cursor, message } = event
    const frame = JSON.stringify(event)
    const row = { deviceId: this.deviceId, windowId, sessionId, messageId: message.id, cursor, frame }
    const { changes, lastInsertRowid } = this.insert({ ...row, size: Buffer.byteLength(frame) })
    if (changes > 0) return Number(lastInsertRowid)
    if (this.chats.idOf(windowId)) return undefined
    // The window opened and closed while the link was down.
    this.chats.close(windowId, sessionId)
    return this.add(event)
  }

  /** The number of the newest message, or of the one with this id or cursor. */
  find(scope: Scope, { messageId, cursor }: { messageId?: string; cursor?: string } = {}): number | undefined {
    let query = this.select(scope).select('seq')
    if (messageId !== undefined) query = query.where('messageId', '=', messageId)
    if (cursor !== undefined) query = query.where('cursor', '=', cursor)
    return this.db.first(query.orderBy('seq', 'desc').limit(1))?.seq
  }

  /** The page that follows a number, oldest first. */
  after(scope: Scope, seq: number, limit = 200): StoredMessage[] {
    const sizes = this.select(scope).select(['seq', 'size']).where('seq', '>', seq).orderBy('seq').limit(limit)
    return this.read(scope, this.db.all(sizes))
  }

  /** The page that precedes a number, or the last page; oldest first. */
  before(scope: Scope, seq = Number.MAX_SAFE_INTEGER, limit = 100): StoredMessage[] {
    const sizes = this.select(scope).select(['seq', 'size']).where('seq', '<', seq).orderBy('seq', 'desc').limit(limit)
    return this.read(scope, this.db.all(sizes))
  }

  /** A few at a time, as erasing a gigabyte in one step would hold up every other device. */
  async erase(scope: Scope): Promise<void> {
    const batch = this.select(scope).select('seq').limit(ERASE_BATCH)
    while (this.db.run(this.db.query.deleteFrom('messages').where('seq', 'in', batch)).changes === ERASE_BATCH) {
      await nextTurn()
    }
  }

  trim(maxBytes = MAX_BYTES_PER_DEVICE): void {
    const total = this.db.first(this.select({}).select(({ fn }) => fn.sum<number | null>('size').as('bytes')))
    let surplus = (total?.bytes ?? 0) - maxBytes
    while (surplus > 0) {
      let last = 0
      for (const { seq, size } of this.db.all(this.select({}).select(['seq', 'size']).orderBy('seq').limit(1000))) {
        if (surplus <= 0) break
        surplus -= size
        last = seq
      }
      this.db.run(this.db.query.deleteFrom('messages').where('deviceId', '=', this.deviceId).where('seq', '<=', last))
    }
  }

  /** Reads as many of these neighbours as fit in a page. */
  private read(scope: Scope, sizes: { seq: number; size: number }[]): StoredMessage[] {
    let bytes = 0
    const fitting = sizes.flatMap(({ seq, size }) => {
      const fits = bytes < PAGE_BYTES
      bytes += size
      return fits ? [seq] : []
    })
    if (fitting.length === 0) return []
    const query = this.select(scope).select(['seq', 'frame']).orderBy('seq')
    const rows = this.db.all(query.where('seq', '>=', Math.min(...fitting)).where('seq', '<=', Math.max(...fitting)))
    return rows.map(({ seq, frame }) => ({ seq, event: JSON.parse(frame) }))
  }

  private select({ chatId, sessionId }: Scope) {
    const messages = this.db.query.selectFrom('messages')
    if (chatId !== undefined) return messages.where('chatId', '=', chatId)
    const ofDevice = messages.where('deviceId', '=', this.deviceId)
    return sessionId === undefined ? ofDevice : ofDevice.where('sessionId', '=', sessionId)
  }
}
