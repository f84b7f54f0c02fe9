import { randomUUID } from 'node:crypto'
import type { Updateable } from 'kysely'
import type { WindowInfo } from '../../protocol'
import type { Database } from './database'
import type { Tables } from './schema'

/** How long a device honours the cursor of a closed window. */
const CURSOR_LIFE_MS = 7 * 24 * 3600_000
const MAX_CHATS_PER_DEVICE = 10_000

type Description = Pick<WindowInfo, 'windowId' | 'sessionId' | 'name' | 'cwd'>

/** One device's chats: a row for each of its windows, open or closed. */
export class Chats {
  constructor(
    private readonly db: Database,
    private readonly deviceId: string,
  ) {}

  /** Records an open window. */
  describe({ windowId, sessionId, name, cwd }: Description): void {
    this.upsert(windowId, { title: name, agentWorkDir: cwd, agentSessionId: sessionId, closedAt: null })
  }

  /** A window that the hub never saw open is recorded too, out of sight until it has a message. */
  close(windowId: string, agentSessionId = ''): void {
    this.upsert(windowId, { closedAt: Date.now() }, { agentSessionId, forgotten: 1 })
  }

  /** Hides a chat until its next message. */
  forget(id: string): void {
    this.db.run(this.update().set({ forgotten: 1 }).where('id', '=', id))
    this.db.flush()
  }

  /** Takes the full list of open windows. */
  describeAll(windows: Description[]): void {
    this.db.transaction(() => {
      this.db.run(this.update().set({ closedAt: Date.now() }).where('closedAt', 'is', null))
      for (const window of windows) this.describe(window)
    })
  }

  /** Closed windows too: the hub cannot tell whether it has their last messages. */
  cursors(): Record<string, string> {
    const since = Date.now() - CURSOR_LIFE_MS
    const rows = this.db.all(
      this.select()
        .select(['agentWindowId', 'cursor'])
        .where((row) => row.or([row('closedAt', 'is', null), row('closedAt', '>', since)])),
    )
    return Object.fromEntries(rows.map((row) => [row.agentWindowId, row.cursor]))
  }

  idOf(windowId: string): string | undefined {
    return this.db.first(this.select().select('id').where('agentWindowId', '=', windowId))?.id
  }

  /** Newest first. */
  list() {
    return this.db.all(this.select().selectAll().where('forgotten', '=', 0).orderBy('updatedAt', 'desc'))
  }

  trim(maxChats = MAX_CHATS_PER_DEVICE): void {
    const surplus = this.select().select('id').orderBy('updatedAt', 'desc').limit(-1).offset(maxChats)
    this.db.run(this.db.query.deleteFrom('chats').where('id', 'in', surplus).where('closedAt', 'is not', null))
  }

  private upsert(agentWindowId: string, changes: Updateable<Tables['chats']>, ifNew: typeof changes = {}): void {
    const unknown = { title: 'Closed window', agentWorkDir: '', agentSessionId: '', cursor: '', forgotten: 0 } as const
    const identity = { id: randomUUID(), deviceId: this.deviceId, agentWindowId, updatedAt: Date.now() }
    const insert = this.db.query.insertInto('chats').values({ ...unknown, ...identity, ...ifNew, ...changes })
    this.db.run(insert.onConflict((conflict) => conflict.columns(['deviceId', 'agentWindowId']).doUpdateSet(changes)))
  }

  private select() {
    return this.db.query.selectFrom('chats').where('deviceId', '=', this.deviceId)
  }

  private update(windowId?: string) {
    const all = this.db.query.updateTable('chats').where('deviceId', '=', this.deviceId)
    return windowId === undefined ? all : all.where('agentWindowId', '=', windowId)
  }
}

export const deviceOfChat = (db: Database, id: string): string | undefined =>
  db.first(db.query.selectFrom('chats').select('deviceId').where('id', '=', id).where('forgotten', '=', 0))?.deviceId
