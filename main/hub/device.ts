import { randomUUID } from 'node:crypto'
import type { Selectable } from 'kysely'
import type { Logger } from 'pino'
import type { WebSocket } from 'ws'
import { type CommandFields, commands, type Event, MAX_FRAME_BYTES, ProxyError, REPLACED_CLOSE_CODE } from '../protocol'
import type { DeviceStateEvent, HubDevice } from '../protocol/hub'
import type { ParsedCommand } from '../protocol/parse'
import { Emitter } from '../support/emitter'
import { Link } from './link'
import { applyEvent, type DeviceState, NEVER_CONNECTED } from './mirror'
import { Outbox } from './outbox'
import { Chats } from './store/chats'
import type { Database } from './store/database'
import { Messages } from './store/messages'
import type { Tables } from './store/schema'

/** The last known state is saved this long after a change. */
const SAVE_DELAY_MS = 1000
/** Storage limits are enforced each time a device has sent this much. */
const TRIM_BYTES = 16 * 1024 * 1024
const MAX_WINDOWS_AND_RUNS = 1000

const isTooMuch = ({ windows, runs }: DeviceState) => windows.length + runs.length > MAX_WINDOWS_AND_RUNS

export const CLOSE_CODES = { replaced: REPLACED_CLOSE_CODE, revoked: 4001, tooMuchState: 1008, failed: 1011 } as const

/** An event for every viewer. `seq` is the number of a stored message. */
export interface Broadcast {
  event: Event | DeviceStateEvent
  seq?: number
}

export interface DeviceDependencies {
  db: Database
  log: Logger
  /** Is shown each device once. */
  observe(device: Device): void
}

/** One machine: its link while it has one, its last known state, its chats and what waits for it. */
export class Device {
  readonly id: string
  readonly chats: Chats
  readonly messages: Messages
  readonly outbox: Outbox
  readonly viewers = new Set<{ readonly watching: string | null; close(): void }>()
  name: string
  state: DeviceState
  /** Set from the device's hello until its connection ends. */
  link: Link | undefined
  private connection: Link | undefined
  private lastSeenAt: number | null
  private saveTimer: NodeJS.Timeout | undefined
  private untrimmedBytes = 0
  private readonly broadcasts = new Emitter<Broadcast>()
  readonly onBroadcast = this.broadcasts.subscribe

  constructor(
    private readonly hub: DeviceDependencies,
    row: Selectable<Tables['agent_devices']>,
  ) {
    this.id = row.id
    this.name = row.name
    this.lastSeenAt = row.lastSeenAt
    this.state = row.state ? JSON.parse(row.state) : NEVER_CONNECTED
    this.chats = new Chats(hub.db, row.id)
    this.messages = new Messages(hub.db, row.id, this.chats)
    this.outbox = new Outbox({
      db: hub.db,
      deviceId: row.id,
      announce: (event) => this.broadcasts.emit({ event }),
      confirm: (event) => {
        this.publish(event)
        // Or after a crash the hub would take a repeat for a new message, which could still be cancelled.
        this.save()
      },
    })
    hub.observe(this)
  }

  summary(): HubDevice {
    const online = this.link !== undefined
    return { id: this.id, name: this.name, online, lastSeenAt: online ? Date.now() : this.lastSeenAt }
  }

  stateEvent(): DeviceStateEvent {
    return { type: 'device_state', ...this.summary() }
  }

  /** The device's state as the hub knows it, with the hub's own cursors and the messages that wait here. */
  snapshot(): Event<'sync_state'> {
    const { device, windows, deliveries } = this.state
    const cursors = this.chats.cursors()
    const held = this.outbox.list().filter((own) => !deliveries.some(({ deliveryId }) => deliveryId === own.deliveryId))
    return {
      type: 'sync_state',
      ...this.state,
      device: { ...device, name: this.name },
      windows: windows.map((window) => ({ ...window, cursor: cursors[window.windowId] ?? '' })),
      deliveries: [...deliveries, ...held],
      link: { state: this.link ? 'connected' : 'offline' },
    }
  }

  rename(name: string): void {
    this.name = name
    this.save()
    this.announce()
  }

  /** Takes a gateway socket, in place of any earlier one. */
  accept(socket: WebSocket): void {
    this.disconnect(CLOSE_CODES.replaced, 'Another connection uses this token.')
    let isFaultReported = false
    const link: Link = new Link(socket, {
      event: (event, bytes) => {
        try {
          this.receive(link, event, bytes)
        } catch (error) {
          // Going on would move a cursor past a message that was not stored.
          this.hub.log.error({ err: error, device: this.id }, 'an event could not be stored')
          this.disconnect(CLOSE_CODES.failed, 'The hub could not store an event.')
        }
      },
      fault: (reason) => {
        if (isFaultReported) return
        isFaultReported = true
        this.hub.log.warn({ device: this.id, reason }, 'a frame was dropped')
        const message = `${this.name} sent a frame that the hub cannot read. Run the same release on both. ${reason}`
        this.broadcasts.emit({ event: { type: 'error', code: 'bad_request', message } })
      },
    })
    this.connection = link
    socket.on('close', () => this.connection === link && this.disconnect())
  }

  disconnect(code?: number, reason?: string): void {
    const wasOnline = this.link !== undefined
    this.connection?.close(code, reason)
    this.connection = this.link = undefined
    if (!wasOnline) return
    this.hub.log.info({ device: this.id, reason }, 'a device went offline')
    this.lastSeenAt = Date.now()
    this.save()
    this.announce()
  }

  /** The link, or the reason why there is none. */
  reach(): Link {
    if (this.link) return this.link
    throw new ProxyError('offline', `${this.name} is offline. Messages wait for it; everything else needs it online.`)
  }

  /** Carries out a command that needs no connection of its own, and gives its first answer. */
  async run({ type, fields }: ParsedCommand, id: string | undefined): Promise<Event> {
    if (type === 'send_message') return this.sendMessage(id ?? randomUUID(), fields)
    if (type === 'cancel_message' && !this.link && this.outbox.cancel(fields.deliveryId)) return { type: 'ok' }
    // Passed on, it could move the device's idea of what the hub has read.
    if (type === 'sync_state' && this.link) return this.snapshot()
    // The device knows a repeat by its id. Other ids are the caller's alone, and two callers may share one.
    const { changes } = commands[type]
    const answer = await this.reach().request({ ...fields, type }, changes ? id : undefined)
    if (answer && changes && this.isNews(answer)) this.publish(answer)
    if (answer) return answer
    if (type === 'cancel_message' && this.outbox.cancel(fields.deliveryId)) return { type: 'ok' }
    const doubt = changes ? ' It may have carried the command out.' : ''
    throw new ProxyError('offline', `${this.name} went offline before it answered.${doubt}`)
  }

  /** Expires what is due, and notes that an online device was seen. */
  sweep(): void {
    this.outbox.expire()
    if (this.link) this.save()
  }

  /** The device tells its one client these only as answers. The answer to a repeated id may be long out of date. */
  private isNews(answer: Event): boolean {
    if (answer.type === 'window_ready') return !this.chats.idOf(answer.windowId)
    if (answer.type === 'window_closed') return this.state.windows.some(({ windowId }) => windowId === answer.windowId)
    return answer.type === 'settings'
  }

  private sendMessage(id: string, fields: CommandFields<'send_message'>): Promise<Event> | Event {
    const known = this.state.deliveries.find(({ deliveryId }) => deliveryId === id)
    if (known) return { type: 'delivery', ...known }
    if (!this.link && !this.state.windows.some(({ windowId }) => windowId === fields.windowId)) {
      throw new ProxyError('unknown_window', `${this.name} had no window "${fields.windowId}" when it was last online.`)
    }
    return this.outbox.add(id, fields, this.link)
  }

  private receive(link: Link, event: Event, bytes: number): void {
    if (event.type === 'sync_state') {
      if (isTooMuch(event)) this.refuseState()
      else if (event.hello) this.greet(link, event)
    } else if (event.type === 'message') {
      const seq = this.messages.add(event)
      if (event.deliveryId) this.change(event)
      if (seq !== undefined) this.broadcasts.emit({ event, seq })
    } else if (this.link && event.type !== 'link') this.publish(event)

    this.untrimmedBytes += bytes
    if (this.untrimmedBytes > TRIM_BYTES) this.trim()
    if (isTooMuch(this.state)) this.refuseState()
  }

  private greet(link: Link, hello: Event<'sync_state'>): void {
    this.chats.describeAll(hello.windows)
    link.send({ type: 'sync_state', cursors: this.chats.cursors() })
    this.hub.log.info({ device: this.id, version: hello.version }, 'a device came online')
    this.link = link
    this.change(hello)
    this.save()
    this.outbox.resume(link, hello.deliveries)
    this.broadcasts.emit({ event: this.snapshot() })
    this.announce()
  }

  private publish(event: Event): void {
    const changed = this.change(event)
    if (event.type === 'window_closed') this.chats.close(event.windowId)
    if (event.type === 'window_ready' || event.type === 'window_renamed' || event.type === 'session_changed') {
      const window = this.state.windows.find(({ windowId }) => windowId === event.windowId)
      if (window) this.chats.describe(window)
      this.save()
    }
    // A repeated `queued`, or one that its outcome has overtaken, is no news.
    if (changed || event.type !== 'delivery') this.broadcasts.emit({ event })
  }

  private change(event: Event): boolean {
    const before = this.state
    this.state = applyEvent(before, event)
    if (this.state === before) return false
    this.saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS)
    return true
  }

  private announce(): void {
    this.broadcasts.emit({ event: this.stateEvent() })
  }

  private trim(): void {
    this.untrimmedBytes = 0
    this.chats.trim()
    this.messages.trim()
    if (JSON.stringify(this.state).length > MAX_FRAME_BYTES) this.refuseState()
  }

  private refuseState(): void {
    this.state = NEVER_CONNECTED
    this.disconnect(CLOSE_CODES.tooMuchState, `A device may report ${MAX_WINDOWS_AND_RUNS} windows, in 32 MB.`)
  }

  private save(): void {
    clearTimeout(this.saveTimer)
    this.saveTimer = undefined
    const { db, log } = this.hub
    const { name, lastSeenAt } = this.summary()
    const update = db.query.updateTable('agent_devices').set({ name, lastSeenAt, state: JSON.stringify(this.state) })
    try {
      db.run(update.where('id', '=', this.id))
    } catch (error) {
      log.error({ err: error, device: this.id }, 'the state of a device could not be saved')
    }
  }
}
