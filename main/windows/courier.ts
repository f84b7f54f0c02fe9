import { asProse, fingerprint } from '../claude/prose'
import { textOf } from '../claude/records'
import { fetchAttachment } from '../files'
import { messageOf, ProxyError } from '../protocol'
import { errorEvent } from '../protocol/parse'
import type { Host } from '../support/host'
import { ChangeSignal } from '../support/signal'
import { type Entry, headCursor, isAfter } from './message-log'
import { type Item, type Outbox, toDelivery } from './outbox'
import type { RunningClaude } from './running-claude'
import type { WindowRecord } from './store'
import { Typist } from './typist'

const MAX_QUEUED = 1000
const MAX_GARBLED = 3
/** The user's own UserPromptSubmit hooks may take this long. */
const CONFIRM_TIMEOUT_MS = 65_000
const RETRY_MS = 250

const WAIT_REASONS = {
  stopped: 'Waiting: the window is stopped. Revive it, or send another message.',
  occupied: 'Waiting: the prompt box holds a draft, and another is stashed. Send or clear one in the terminal.',
  away: "Waiting: the terminal shows another view, such as a subagent's. Return to the main conversation there; Esc often does.",
}

export interface CourierDependencies {
  host: Host
  outbox: Outbox
  record: WindowRecord
  running(): RunningClaude | undefined
}

/** Types one window's messages and commands, one at a time and in order, and sees each to its end. */
export class Courier {
  private readonly queue: Item[]
  /** Accepted, and not in the transcript yet: Claude holds what is sent during a turn. */
  private unread: Item[]
  private readonly waiters = new Map<Item, Promise<string>>()
  private readonly settlers = new Map<Item, (output: string | Error) => void>()
  private readonly changed = new ChangeSignal()
  private readonly downloads = new Map<Item, AbortController>()
  private state: 'paused' | 'idle' | 'working' = 'paused'
  private typing?: Item

  constructor(private readonly needs: CourierDependencies) {
    const unfinished = needs.outbox.unfinished(needs.record.windowId)
    this.queue = unfinished.filter((item) => item.state === 'queued')
    this.unread = unfinished.filter((item) => item.state === 'accepted')
  }

  get hasUnread(): boolean {
    return this.unread.length > 0
  }

  start(): void {
    this.state = 'idle'
    for (const item of [...this.queue]) {
      if (item.kind === 'capture') this.fail(item, 'The app stopped before the command had run.')
      else void this.download(item)
    }
    this.wake()
  }

  /** Leaves everything in the outbox for the next start. */
  pause(): void {
    this.state = 'paused'
    for (const download of this.downloads.values()) download.abort()
    this.changed.notify()
  }

  add(item: Item): void {
    if (this.queue.length >= MAX_QUEUED) {
      throw new ProxyError('too_many', `This window already has ${MAX_QUEUED} messages waiting. Let it catch up.`)
    }
    this.needs.outbox.update(item)
    this.queue.push(item)
    void this.download(item)
    // Not before the sender has been told that it is queued.
    setImmediate(() => this.wake())
  }

  /** Resolves once a queued command has been typed; for a capture, with its output. */
  outcomeOf(item: Item): Promise<string> {
    const waiter =
      this.waiters.get(item) ??
      new Promise<string>((resolve, reject) => {
        this.settlers.set(item, (result) => (result instanceof Error ? reject(result) : resolve(result)))
      })
    this.waiters.set(item, waiter)
    return waiter
  }

  cancel(item: Item): void {
    if (!this.queue.includes(item) || item.stage === 'entered' || (item.stage && item === this.typing)) {
      throw new ProxyError('bad_request', 'That message is no longer queued, so it cannot be cancelled.')
    }
    this.fail(item, 'Cancelled.')
  }

  failAll(reason: string): void {
    for (const item of [...this.unread, ...this.queue]) this.fail(item, reason)
  }

  /** What Claude had taken but not yet read went with its process. What was not yet entered can be typed again. */
  claudeStopped(): void {
    const lost = [...this.unread, ...this.queue.filter((item) => item.stage === 'entered')]
    for (const item of lost) this.fail(item, 'Claude stopped before it read this message. Send it again.')
    for (const item of this.queue) this.explainWait(item, WAIT_REASONS.stopped)
  }

  /** Claude is idle, so what it has not read by now was taken back at the desk, or blocked by a hook. */
  forgetUnread({ wasRead = false } = {}): void {
    for (const item of this.unread.splice(0)) {
      if (wasRead) this.needs.outbox.update(item, { messageId: `unwritten-${item.deliveryId}` })
      else this.fail(item, 'Claude did not read this: it was taken back at the desk, or a hook blocked it.')
    }
  }

  /** Claude has reported a prompt. */
  hearPrompt(text: string): void {
    const item = this.queue[0]
    if (item?.kind === 'message' && item.stage && item.fingerprint === fingerprint(text)) this.accept(item)
  }

  hearRecord({ record, message, cursor }: Entry): void {
    const isLater = (item?: Item) => item?.typedAt !== undefined && isAfter(this.needs.record, cursor, item.typedAt)
    const isPrompt = message?.role === 'user' && !message.kind
    const isEnqueued = record.type === 'queue-operation' && record.operation === 'enqueue'
    const text = isPrompt ? textOf(message.blocks) : isEnqueued && String(record.content)
    if (!text || (isPrompt && this.needs.outbox.deliveryIdOf(message.id))) return
    // The record of an earlier message with the same text confirms nothing.
    const isSame = (item: Item) => item.fingerprint === fingerprint(text)
    if (isLater(this.queue[0]) && !this.unread.some(isSame)) this.hearPrompt(text)
    const item = isPrompt && this.unread.find((item) => isLater(item) && isSame(item))
    if (!item) return
    this.unread = this.unread.filter((other) => other !== item)
    this.needs.outbox.update(item, { messageId: message.id })
  }

  wake(): void {
    this.changed.notify()
    if (this.state === 'idle' && this.queue.length > 0) void this.work()
  }

  private async work(): Promise<void> {
    this.state = 'working'
    let garbled = { item: this.queue[0], count: 0 }
    for (let item = this.queue[0]; item && this.state === 'working'; item = this.queue[0]) {
      const running = this.needs.running()
      if (!running) break
      const outcome = await this.deliver(item, running).catch((error) => {
        if (!(error instanceof ProxyError)) this.needs.host.log.error({ err: error }, 'typing failed')
        return 'later' as const
      })
      if (outcome === 'garbled') garbled = { item, count: garbled.item === item ? garbled.count + 1 : 1 }
      if (outcome === 'occupied' || outcome === 'away') this.explainWait(item, WAIT_REASONS[outcome])
      if (outcome === 'refused' || (garbled.item === item && garbled.count >= MAX_GARBLED)) {
        this.fail(item, "Claude's prompt box did not take the text. Nothing was sent. Look at the terminal.")
      } else if (outcome !== 'entered') await this.changed.next(running.hasPrompt ? 60_000 : RETRY_MS)
    }
    if (this.state === 'working') this.state = 'idle'
  }

  private async deliver(item: Item, running: RunningClaude) {
    // Claude holds one message at most: a prompt that comes just as a turn ends would overtake those in its queue.
    const mayStart = () =>
      !item.files &&
      item.state === 'queued' &&
      !this.hasUnread &&
      running.takesInput({ onlyIdle: item.kind === 'capture' })
    if (!item.stage && !mayStart()) return 'later'
    const { outbox, record } = this.needs
    const text = item.kind === 'message' ? asProse(item.text ?? '') : (item.text ?? '')
    const isConfirmed = () => item.state !== 'queued'
    const typist = new Typist(running.claude, {
      text,
      images: item.images ?? [],
      stage: item.stage,
      editorInbox: item.kind === 'message' ? running.editorInbox : undefined,
      isConfirmed,
      mayStart,
      reach: (stage) => {
        if (isConfirmed()) throw new ProxyError('bad_request', 'The message was cancelled.')
        outbox.update(item, { stage, typedAt: item.typedAt ?? headCursor(record), fingerprint: fingerprint(text) })
      },
    })
    const capture = item.kind === 'capture' ? running.startCapture(text) : undefined
    try {
      this.typing = item
      const outcome = await running.type(() => typist.attempt())
      if (outcome !== 'entered') return outcome
      if (item.kind !== 'message') {
        running.commandTyped()
        const output = await capture?.finish()
        if (!isConfirmed()) this.end(item, { state: 'accepted' }, output ?? '')
      } else if (!(await this.changed.until(() => isConfirmed() || this.state === 'paused', CONFIRM_TIMEOUT_MS))) {
        this.fail(
          item,
          'The text was entered, but Claude did not report it. Look at the terminal before you send it again.',
        )
      }
      return outcome
    } finally {
      capture?.close()
      this.typing = undefined
    }
  }

  /** Starts at once, because a presigned URL may expire while the message waits. */
  private async download(item: Item): Promise<void> {
    if (!item.files) return
    const controller = new AbortController()
    this.downloads.set(item, controller)
    try {
      const files = await Promise.all(
        item.files.map((file) => fetchAttachment(this.needs.host, file, controller.signal)),
      )
      const mentions = files
        .filter((file) => !file.isImage)
        .map(({ path }) => (/\s/.test(path) ? `@"${path}"` : `@${path}`))
      const text = [item.text, mentions.join(' ')].filter(Boolean).join('\n\n')
      const images = files.filter((file) => file.isImage).map((file) => file.path)
      this.needs.outbox.update(item, { text, images, files: undefined })
      this.wake()
    } catch (error) {
      if (controller.signal.aborted) return
      this.needs.host.emit({ ...errorEvent(error), windowId: item.windowId })
      this.fail(item, messageOf(error))
    } finally {
      this.downloads.delete(item)
    }
  }

  private explainWait(item: Item, reason: string): void {
    if (item.reason === reason || item.state !== 'queued') return
    this.needs.outbox.update(item, { reason })
    this.announce(item)
  }

  private announce(item: Item): void {
    if (item.kind === 'message') this.needs.host.emit({ type: 'delivery', ...toDelivery(item) })
  }

  private accept(item: Item): void {
    this.end(item, { state: 'accepted' }, '')
    this.unread.push(item)
  }

  private fail(item: Item, reason: string): void {
    this.downloads.get(item)?.abort()
    this.unread = this.unread.filter((other) => other !== item)
    this.end(item, { state: 'failed', reason }, new ProxyError('window_stopped', reason))
  }

  private end(item: Item, changes: Partial<Item>, result: string | Error): void {
    if (this.queue.includes(item)) this.queue.splice(this.queue.indexOf(item), 1)
    this.needs.outbox.update(item, { reason: undefined, ...changes })
    this.announce(item)
    this.settlers.get(item)?.(result)
    this.settlers.delete(item)
    this.waiters.delete(item)
    this.changed.notify()
  }
}
