import { createStore } from 'zustand'
import type { Attachment, Delivery, Event } from '../../main/protocol'
import { randomId } from '../support/random-id'
import { loadAll, save } from '../support/storage'
import type { Connection } from './connection'
import { isWorking } from './state'

/** Past this, a message is no longer sent without asking: the conversation has moved on. */
const STALE_MS = 24 * 3600_000

export interface Outgoing {
  id: string
  windowId: string
  text: string
  files: Attachment[]
  createdAt: number
  /** `unsent` has never left this page. `sending` has, and awaits its answer. */
  state: 'unsent' | 'sending' | Delivery['state']
  reason?: string
  /** Claude was not at work when it accepted this, so whatever streams next is the reply to it. */
  startsTurn?: boolean
}

/** Messages written here, from Enter until they show in the transcript. They outlast a reload and any outage. */
export class Outbox {
  readonly store
  /** The transcript's messages that were sent from this page. */
  readonly arrived = new Set<string>()
  private readonly keyStart: string

  constructor(private readonly connection: Connection) {
    this.keyStart = `outbox:${connection.scope}:`
    const saved = loadAll<Outgoing>(this.keyStart).sort((a, b) => a.createdAt - b.createdAt)
    this.store = createStore(() => ({ messages: saved }))
  }

  send(windowId: string, text: string, files: Attachment[]): void {
    const message: Outgoing = { id: randomId(), windowId, text, files, createdAt: Date.now(), state: 'unsent' }
    this.store.setState({ messages: [...this.messages, message] })
    save(this.keyStart + message.id, message)
    if (this.connection.store.getState().phase === 'open') this.transmit(message)
  }

  /** Under a new id: the machine remembers that the old one failed. */
  retry({ id, windowId, text, files }: Outgoing): void {
    this.remove(id)
    this.send(windowId, text, files)
  }

  async cancel(id: string): Promise<void> {
    if (this.find(id)?.state !== 'unsent') await this.connection.call('cancel_message', { deliveryId: id })
    this.update(id, { state: 'failed', reason: 'Cancelled.' })
  }

  remove(id: string): void {
    save(this.keyStart + id, undefined)
    this.store.setState({ messages: this.messages.filter((message) => message.id !== id) })
  }

  receive(event: Event): void {
    if (event.type === 'sync_state') this.catchUp()
    else if (event.type === 'error') this.update(String(event.replyTo), { state: 'failed', reason: event.message })
    else if (event.type === 'delivery') {
      // The first answer can be overtaken by the outcome.
      const isLate =
        event.state === 'queued' && !['sending', 'queued'].includes(this.find(event.deliveryId)?.state ?? '')
      if (isLate) return
      // In answer to a repeat, `accepted` may be old news: the transcript has the message by now.
      if (event.state === 'accepted' && event.replyTo !== undefined && !event.unread) this.remove(event.deliveryId)
      else
        this.update(event.deliveryId, {
          state: event.state,
          reason: event.reason,
          startsTurn: event.state === 'accepted' && !this.isBusy(event.windowId),
        })
    } else if (event.type === 'message' && event.deliveryId && this.find(event.deliveryId)) {
      this.arrived.add(event.message.id)
      this.remove(event.deliveryId)
    } else if (event.type === 'status' && event.status === 'idle') {
      // The turn is over and left no record of its prompt, as when a hook of the user's blocks it.
      const done = this.messages.filter(({ windowId, startsTurn }) => windowId === event.windowId && startsTurn)
      for (const { id } of done) this.remove(id)
    }
  }

  private get messages(): Outgoing[] {
    return this.store.getState().messages
  }

  private find(id: string): Outgoing | undefined {
    return this.messages.find((message) => message.id === id)
  }

  private isBusy(windowId: string): boolean {
    return this.connection.store.getState().windows.some((window) => window.windowId === windowId && isWorking(window))
  }

  /** A repeated id is not carried out again. It is answered with where the message stands. */
  private catchUp(): void {
    for (const message of this.messages) {
      if (message.state === 'failed') continue
      if (Date.now() - message.createdAt < STALE_MS) this.transmit(message)
      else if (message.state === 'accepted') this.remove(message.id)
      else this.update(message.id, { state: 'failed', reason: 'Unconfirmed after a day. Check the chat, then retry.' })
    }
  }

  private transmit({ id, windowId, text, files }: Outgoing): void {
    if (this.connection.post({ type: 'send_message', id, windowId, text, files })) this.update(id, { state: 'sending' })
  }

  private update(id: string, fields: Partial<Outgoing>): void {
    const old = this.find(id)
    if (!old) return
    const updated = { ...old, ...fields }
    save(this.keyStart + id, updated)
    this.store.setState({ messages: this.messages.map((message) => (message === old ? updated : message)) })
  }
}
