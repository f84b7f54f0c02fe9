import { setTimeout as sleep } from 'node:timers/promises'
import type { Selectable } from 'kysely'
import { type CommandFields, type Delivery, type Event, MAX_TEXT_BYTES, ProxyError } from '../protocol'
import type { Link } from './link'
import type { Database } from './store/database'
import type { Tables } from './store/schema'

const DAY_MS = 24 * 3600_000
/** A failed message stays in sight this long after it was sent. */
const KEEP_FAILED_MS = 7 * DAY_MS
/** A link can be dead for a while before anyone knows. Past this, the hub answers `queued` itself. */
const ANSWER_WAIT_MS = 2000
const MAX_WAITING = 200
const PREVIEW_LENGTH = 1000
const MAY_HAVE_ARRIVED = ' The machine went offline as it was being sent, so it may have arrived.'

type Row = Pick<Selectable<Tables['commands']>, 'id' | 'windowId' | 'sent' | 'failure' | 'cancelled' | 'preview'>

const deliveryOf = ({ id, windowId, failure, preview }: Row): Event<'delivery'> => ({
  type: 'delivery',
  windowId,
  deliveryId: id,
  preview,
  ...(failure === null ? { state: 'queued' } : { state: 'failed', reason: failure }),
})

export interface OutboxDependencies {
  db: Database
  deviceId: string
  /** Tells the viewers of a message that the hub holds. */
  announce(delivery: Event<'delivery'>): void
  /** Takes the device's own word on a message. */
  confirm(delivery: Event<'delivery'>): void
}

/**
 * Each `send_message` stays here until its device answers it, and is sent again under the same id on every new link.
 * The device carries an id out only once.
 */
export class Outbox {
  constructor(private readonly owner: OutboxDependencies) {}

  list(): Delivery[] {
    return this.rows().map((row) => {
      const { type: _, ...delivery } = deliveryOf(row)
      return delivery
    })
  }

  async add(id: string, fields: CommandFields<'send_message'>, link: Link | undefined): Promise<Event> {
    const [known] = this.rows(id)
    if (known) return deliveryOf(known)
    const row = this.store(id, fields)
    const answer =
      link && (await Promise.race([this.forward(id, link), sleep(ANSWER_WAIT_MS, undefined, { ref: false })]))
    if (answer?.type === 'error') this.remove(id)
    if (answer) return answer
    this.owner.db.flush()
    const delivery = deliveryOf(this.rows(id)[0] ?? row)
    this.owner.announce(delivery)
    return delivery
  }

  /** False where the hub does not hold that message. */
  cancel(id: string): boolean {
    const [row] = this.rows(id)
    if (!row || row.failure !== null) return false
    this.fail(row, `Cancelled.${row.sent ? MAY_HAVE_ARRIVED : ''}`, 1)
    return true
  }

  /** Sends what waits down a new link, in order. `held` is what the device says that it has already. */
  resume(link: Link, held: Delivery[]): void {
    this.expire()
    for (const row of this.rows()) {
      const delivery = held.find(({ deliveryId }) => deliveryId === row.id)
      if (delivery?.state === 'queued' && row.cancelled) link.send({ type: 'cancel_message', deliveryId: row.id })
      if (delivery) this.remove(row.id)
      // Where the database fails, the row stays for the next link.
      else if (row.failure === null) this.forward(row.id, link).catch(() => {})
    }
  }

  expire(): void {
    const { db, deviceId } = this.owner
    const overdue = this.select()
      .where('failure', 'is', null)
      .where('createdAt', '<', Date.now() - DAY_MS)
    for (const row of db.all(overdue)) {
      this.fail(row, `The machine was offline for 24 hours.${row.sent ? MAY_HAVE_ARRIVED : ' Send it again.'}`)
    }
    const old = db.query.deleteFrom('commands').where('createdAt', '<', Date.now() - KEEP_FAILED_MS)
    db.run(old.where('deviceId', '=', deviceId))
  }

  private store(id: string, fields: CommandFields<'send_message'>): Row {
    const { db, deviceId } = this.owner
    if (Buffer.byteLength(fields.text) > MAX_TEXT_BYTES) {
      throw new ProxyError('too_large', 'A message may have 1 MB of text. Attach it as a file.')
    }
    if (db.all(this.select().where('failure', 'is', null)).length >= MAX_WAITING) {
      throw new ProxyError('too_many', `${MAX_WAITING} messages wait for this machine already. Cancel some first.`)
    }
    const preview = fields.text.slice(0, PREVIEW_LENGTH) || (fields.files ?? []).map(({ name }) => name).join(', ')
    const row = { id, windowId: fields.windowId, preview, sent: 0, cancelled: 0, failure: null } as const
    const stored = { ...row, deviceId, createdAt: Date.now(), fields: JSON.stringify(fields) }
    db.run(db.query.insertInto('commands').values(stored))
    return row
  }

  private async forward(id: string, link: Link): Promise<Event | undefined> {
    const stored = this.owner.db.first(this.update(id).set({ sent: 1 }).returning('fields'))
    const answer = stored && (await link.request({ ...JSON.parse(stored.fields), type: 'send_message' }, id))
    const [row] = answer ? this.rows(id) : []
    if (row && answer?.type === 'error') this.fail(row, answer.message)
    if (answer?.type === 'delivery') {
      this.owner.confirm(answer)
      this.remove(id)
    }
    return answer
  }

  private fail(row: Row, failure: string, cancelled: 0 | 1 = 0): void {
    this.owner.db.run(this.update(row.id).set({ failure, cancelled, fields: '{}' }))
    this.owner.db.flush()
    this.owner.announce(deliveryOf({ ...row, failure }))
  }

  private remove(id: string): void {
    const { db, deviceId } = this.owner
    db.run(db.query.deleteFrom('commands').where('deviceId', '=', deviceId).where('id', '=', id))
  }

  private rows(id?: string): Row[] {
    return this.owner.db.all(id === undefined ? this.select() : this.select().where('id', '=', id))
  }

  private select() {
    return this.owner.db.query
      .selectFrom('commands')
      .select(['id', 'windowId', 'sent', 'failure', 'cancelled', 'preview'])
      .where('deviceId', '=', this.owner.deviceId)
      .orderBy('seq')
  }

  private update(id: string) {
    return this.owner.db.query.updateTable('commands').where('deviceId', '=', this.owner.deviceId).where('id', '=', id)
  }
}
