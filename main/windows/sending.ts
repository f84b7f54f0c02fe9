import { randomUUID } from 'node:crypto'
import { cleanText, whyNotProse } from '../claude/prose'
import { type CommandFields, type Delivery, MAX_TEXT_BYTES, messageOf, ProxyError } from '../protocol'
import { errorEvent } from '../protocol/parse'
import type { Host } from '../support/host'
import type { Windows } from './index'
import { type Item, toDelivery } from './outbox'

const PREVIEW_CHARS = 200

/** Takes messages and commands in. An id that it has seen gets that item's present state, and is not queued again. */
export class Sending {
  constructor(
    private readonly windows: Windows,
    private readonly host: Host,
  ) {}

  message({ windowId, text, files, id }: CommandFields<'send_message'> & { id?: string }): Delivery {
    const known = id === undefined ? undefined : this.windows.outbox.get(id)
    if (known) return toDelivery(known)
    const preview = text.slice(0, PREVIEW_CHARS).replace(/\p{Cs}/gu, '')
    const item: Item = { kind: 'message', windowId, deliveryId: id ?? randomUUID(), state: 'queued', preview }
    try {
      Object.assign(item, { text: checked(text), files: files?.length ? files : undefined })
      this.windows.get(windowId)
      const reason = item.text || item.files ? whyNotProse(item.text ?? '') : 'The message is empty.'
      if (reason) this.windows.outbox.update(item, { state: 'failed', reason })
      else this.enqueue(item)
      return toDelivery(item)
    } catch (error) {
      this.windows.outbox.update(item, { state: 'failed', reason: messageOf(error) })
      this.host.emit({ type: 'delivery', ...toDelivery(item) })
      throw error
    }
  }

  /** Resolves once it has been typed; for a capture, with its output. */
  async command(
    kind: 'command' | 'capture',
    { windowId, command, id }: CommandFields<'send_command'> & { id?: string },
  ): Promise<string> {
    let item = id === undefined ? undefined : this.windows.outbox.get(id)
    if (item?.state === 'accepted') return ''
    if (item?.state === 'failed') throw new ProxyError('window_stopped', item.reason ?? '')
    if (!item) {
      item = { kind, windowId, deliveryId: id ?? randomUUID(), state: 'queued', text: checked(command) }
      if (!item.text) throw new ProxyError('bad_request', 'The command is empty.')
      this.enqueue(item)
    }
    return this.windows.get(item.windowId).courier.outcomeOf(item)
  }

  cancel(deliveryId: string): void {
    const item = this.windows.outbox.get(deliveryId)
    if (!item) throw new ProxyError('not_found', `There is no message ${deliveryId}.`)
    this.windows.get(item.windowId).courier.cancel(item)
  }

  private enqueue(item: Item): void {
    const window = this.windows.get(item.windowId)
    window.courier.add(item)
    if (window.running) return
    this.windows.revive(window.id).catch((error) => this.host.emit({ ...errorEvent(error), windowId: window.id }))
  }
}

function checked(text: string): string {
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return cleanText(text)
  throw new ProxyError('too_large', 'The text is over 1 MB. Send it as a file instead.')
}
