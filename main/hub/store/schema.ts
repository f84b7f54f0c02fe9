import { type Generated, type Kysely, type Migration, sql } from 'kysely'

/** Times are epoch milliseconds. */
export interface Tables {
  agent_devices: {
    id: string
    name: string
    /** Null from its revocation until its messages are erased. */
    tokenHash: string | null
    createdAt: number
    lastSeenAt: number | null
    /** Its last known `sync_state`, as JSON. */
    state: string | null
  }
  chats: {
    id: string
    deviceId: string
    title: string
    agentWindowId: string
    agentWorkDir: string
    agentSessionId: string
    /** The device's position after the last message stored. */
    cursor: string
    updatedAt: number
    closedAt: number | null
    /** A forgotten chat keeps its cursor, or the device would send it all again. */
    forgotten: 0 | 1
  }
  messages: {
    /** Never reused: it is the SSE event id. */
    seq: Generated<number>
    deviceId: string
    chatId: string
    sessionId: string
    messageId: string
    cursor: string
    size: number
    /** The whole `message` event, as JSON. */
    frame: string
  }
  commands: {
    seq: Generated<number>
    deviceId: string
    id: string
    windowId: string
    createdAt: number
    /** It went down a link, so the device may have it. */
    sent: 0 | 1
    /** Why it no longer waits. */
    failure: string | null
    cancelled: 0 | 1
    preview: string
    /** The fields of `send_message`, as JSON. */
    fields: string
  }
  push_subscriptions: { endpoint: string; browserId: string | null; p256dh: string; auth: string }
  settings: { name: string; value: string }
}

/** One statement then stores a message and its cursor, so neither can be there without the other. */
const ADVANCE_CURSOR = sql`create trigger advance_cursor after insert on messages begin
  update chats set cursor = new.cursor, forgotten = 0, updatedAt = round(unixepoch('subsec') * 1000) where id = new.chatId;
end`

async function createTables(db: Kysely<unknown>): Promise<void> {
  const { schema } = db
  const ofDevice = (table: string) =>
    schema
      .createTable(table)
      .addColumn('deviceId', 'text', (c) => c.notNull().references('agent_devices.id').onDelete('cascade'))
  const steps = [
    schema
      .createTable('agent_devices')
      .addColumn('id', 'text', (c) => c.primaryKey())
      .addColumn('name', 'text', (c) => c.notNull())
      .addColumn('tokenHash', 'text', (c) => c.unique())
      .addColumn('createdAt', 'integer', (c) => c.notNull())
      .addColumn('lastSeenAt', 'integer')
      .addColumn('state', 'text'),
    ofDevice('chats')
      .addColumn('id', 'text', (c) => c.primaryKey())
      .addColumn('title', 'text', (c) => c.notNull())
      .addColumn('agentWindowId', 'text', (c) => c.notNull())
      .addColumn('agentWorkDir', 'text', (c) => c.notNull())
      .addColumn('agentSessionId', 'text', (c) => c.notNull())
      .addColumn('cursor', 'text', (c) => c.notNull())
      .addColumn('updatedAt', 'integer', (c) => c.notNull())
      .addColumn('closedAt', 'integer')
      .addColumn('forgotten', 'integer', (c) => c.notNull())
      .addUniqueConstraint('one_chat_per_window', ['deviceId', 'agentWindowId']),
    ofDevice('messages')
      .addColumn('seq', 'integer', (c) => c.primaryKey().autoIncrement())
      .addColumn('chatId', 'text', (c) => c.notNull().references('chats.id').onDelete('cascade'))
      .addColumn('sessionId', 'text', (c) => c.notNull())
      .addColumn('messageId', 'text', (c) => c.notNull())
      .addColumn('cursor', 'text', (c) => c.notNull())
      .addColumn('size', 'integer', (c) => c.notNull())
      .addColumn('frame', 'text', (c) => c.notNull())
      .addUniqueConstraint('each_message_once', ['chatId', 'messageId']),
    schema.createIndex('messages_of_chat').on('messages').columns(['chatId', 'seq']),
    schema.createIndex('messages_of_device').on('messages').columns(['deviceId', 'seq', 'size', 'sessionId']),
    ofDevice('commands')
      .addColumn('seq', 'integer', (c) => c.primaryKey())
      .addColumn('id', 'text', (c) => c.notNull())
      .addColumn('windowId', 'text', (c) => c.notNull())
      .addColumn('createdAt', 'integer', (c) => c.notNull())
      .addColumn('sent', 'integer', (c) => c.notNull())
      .addColumn('failure', 'text')
      .addColumn('cancelled', 'integer', (c) => c.notNull())
      .addColumn('preview', 'text', (c) => c.notNull())
      .addColumn('fields', 'text', (c) => c.notNull())
      .addUniqueConstraint('each_command_once', ['deviceId', 'id']),
    schema
      .createTable('push_subscriptions')
      .addColumn('endpoint', 'text', (c) => c.primaryKey())
      .addColumn('browserId', 'text')
      .addColumn('p256dh', 'text', (c) => c.notNull())
      .addColumn('auth', 'text', (c) => c.notNull()),
    schema
      .createTable('settings')
      .addColumn('name', 'text', (c) => c.primaryKey())
      .addColumn('value', 'text', (c) => c.notNull()),
  ]
  for (const step of steps) await step.execute()
  await ADVANCE_CURSOR.execute(db)
}

/** Run in the order of their names. A released one never changes. */
export const migrations: Record<string, Migration> = {
  '001-tables': { up: createTables },
}
