import { randomUUID } from 'node:crypto'
import { hashSecret, newSecret } from '../http/access/token'
import { ProxyError } from '../protocol'
import { CLOSE_CODES, Device, type DeviceDependencies } from './device'

/** Every device of the hub. */
export class Fleet {
  private readonly byId = new Map<string, Device>()

  constructor(private readonly hub: DeviceDependencies) {
    const rows = hub.db.all(hub.db.query.selectFrom('agent_devices').selectAll().orderBy('createdAt'))
    for (const row of rows) {
      const device = new Device(hub, row)
      if (row.tokenHash) this.byId.set(row.id, device)
      else this.erase(device).catch((err) => hub.log.error({ err }, 'a revoked device was not erased'))
    }
  }

  list(): Device[] {
    return [...this.byId.values()]
  }

  get(id: string): Device {
    const device = this.byId.get(id)
    if (device) return device
    throw new ProxyError('not_found', 'There is no such device. GET /api/devices lists them.')
  }

  withToken(token: string): Device | undefined {
    const { db } = this.hub
    const row = db.first(db.query.selectFrom('agent_devices').select('id').where('tokenHash', '=', hashSecret(token)))
    return row && this.byId.get(row.id)
  }

  /** The token is given this once. */
  add(name: string): { id: string; name: string; token: string } {
    const { db } = this.hub
    const [id, token] = [randomUUID(), newSecret()]
    const row = { id, name, tokenHash: hashSecret(token), createdAt: Date.now(), lastSeenAt: null, state: null }
    db.run(db.query.insertInto('agent_devices').values(row))
    db.flush()
    this.byId.set(id, new Device(this.hub, row))
    return { id, name, token }
  }

  /** Its chats and waiting messages go with it. */
  async revoke(id: string): Promise<void> {
    const { db } = this.hub
    const device = this.get(id)
    db.run(db.query.updateTable('agent_devices').set({ tokenHash: null }).where('id', '=', id))
    db.flush()
    this.byId.delete(id)
    device.disconnect(CLOSE_CODES.revoked, 'This token was revoked.')
    for (const viewer of device.viewers) viewer.close()
    await this.erase(device)
  }

  close(): void {
    for (const device of this.byId.values()) device.disconnect(1001, 'The hub is stopping.')
  }

  private async erase({ id, messages }: Device): Promise<void> {
    const { db } = this.hub
    await messages.erase({})
    db.run(db.query.deleteFrom('agent_devices').where('id', '=', id))
    db.flush()
  }
}
