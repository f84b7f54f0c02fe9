import { createStore } from 'zustand'
import type { Answer, Attachment, Command, CommandInput, CommandType, ErrorCode, Event } from '../../main/protocol'
import { MAX_FILE_BYTES } from '../../main/protocol/limits'
import { randomId } from '../support/random-id'
import { Outbox } from './outbox'
import { initialState, type MachineState, reduce } from './state'
import type { Transport } from './transport'

/** How long a command waits for a lost link. Much later, a Stop or a key would hit something else. */
const OUTAGE_MS = 15_000

export class CommandError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message)
  }
}

interface Unanswered {
  command: Command
  resolve(answer: Event): void
  reject(error: CommandError): void
}

const toBase64 = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ''))
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Is it a folder?`))
    reader.readAsDataURL(file)
  })

/** One machine, as this page sees it: its state, its commands and its events. */
export class Connection {
  readonly store = createStore<MachineState>(() => initialState)
  readonly outbox: Outbox
  private readonly unanswered = new Map<string, Unanswered>()
  private readonly listeners = new Set<(event: Event) => void>()
  private isOpen = false
  private outageTimer: number | undefined

  /** `scope` keeps one machine's drafts and unsent messages apart from another's in the browser's storage. */
  constructor(
    private readonly transport: Transport,
    readonly scope = 'local',
  ) {
    this.outbox = new Outbox(this)
  }

  /** Connects, and returns the function that disconnects. */
  start(): () => void {
    return this.transport.connect({
      opened: () => {
        this.isOpen = true
        clearTimeout(this.outageTimer)
        this.outageTimer = undefined
        this.transport.send({ type: 'sync_state' })
        // Under the same ids, so that the machine carries out none twice.
        for (const { command } of this.unanswered.values()) this.transport.send(command)
      },
      received: (event) => this.receive(event),
      dropped: () => {
        this.isOpen = false
        this.store.setState({ phase: 'reconnecting' })
        this.awaitLink()
      },
    })
  }

  /** Rejects with a CommandError. */
  call<T extends CommandType>(type: T, fields: CommandInput<T>): Promise<Answer<T>> {
    return new Promise((resolve, reject) => {
      const id = randomId()
      const command = { ...fields, type, id } as Command
      this.unanswered.set(id, { command, resolve: resolve as Unanswered['resolve'], reject })
      if (this.isOpen) this.transport.send(command)
      else this.awaitLink()
    })
  }

  /** Sends now or never, and says which. */
  post(command: Command): boolean {
    if (this.isOpen) this.transport.send(command)
    return this.isOpen
  }

  onEvent(listener: (event: Event) => void): () => void {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  async upload(file: File): Promise<Attachment> {
    if (this.transport.upload) return this.transport.upload(file)
    if (file.size > MAX_FILE_BYTES) {
      throw new Error(`${file.name} is over 20 MB. Put it in the project and name it with @ instead.`)
    }
    const { url, name } = await this.call('upload_file', { name: file.name, data: await toBase64(file) })
    return { url, name }
  }

  private receive(event: Event): void {
    this.store.setState((state) => reduce(state, event))
    this.outbox.receive(event)
    for (const listener of this.listeners) listener(event)

    const id = String(event.replyTo)
    const waiting = this.unanswered.get(id)
    this.unanswered.delete(id)
    if (event.type === 'error') waiting?.reject(new CommandError(event.code, event.message))
    else waiting?.resolve(event)
  }

  private awaitLink(): void {
    if (this.unanswered.size === 0) return
    this.outageTimer ??= window.setTimeout(() => {
      this.outageTimer = undefined
      const error = new CommandError('offline', 'No answer: the connection is down. Try again once it is back.')
      for (const { reject } of this.unanswered.values()) reject(error)
      this.unanswered.clear()
    }, OUTAGE_MS)
  }
}
