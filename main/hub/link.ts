import { randomUUID } from 'node:crypto'
import type { WebSocket } from 'ws'
import { type SocketPeer, socketPeer } from '../http/socket-peer'
import { type Event, type EventType, events, MAX_FRAME_BYTES, messageOf, ProxyError } from '../protocol'
import { describeIssues, errorEvent, parseFrame } from '../protocol/parse'

type TerminalEvent = Event<'terminal_reset' | 'terminal_output' | 'terminal_closed'>

export interface LinkListener {
  /** An event that answers no command and belongs to no terminal. */
  event(event: Event, bytes: number): void
  /** A frame was dropped. */
  fault(reason: string): void
}

/** JSON.parse takes deeper nesting than JSON.stringify can write again. */
const MAX_NESTING = 500

const isTooDeep = (value: unknown, room = MAX_NESTING): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1)))

/** Nothing for an event of a later release. */
function parseEvent(frame: unknown): Event | undefined {
  const type = (frame as { type?: unknown } | null)?.type
  if (typeof type !== 'string') throw new ProxyError('bad_request', 'An event is an object with a `type`.')
  if (!Object.hasOwn(events, type)) return undefined
  const fields = events[type as EventType].fields.safeParse(frame)
  if (!fields.success) throw new ProxyError('bad_request', `${type}: ${describeIssues(fields.error)}`)
  if (isTooDeep(fields.data)) throw new ProxyError('too_large', `An event may nest ${MAX_NESTING} levels deep.`)
  return { type, ...fields.data } as Event
}

/** One connection of a device. It takes each answer to whoever asked, and each terminal's output to its viewer. */
export class Link {
  /** By the hub's own stream ids, as two viewers may choose the same one. */
  readonly terminals = new Map<string, (event: TerminalEvent) => void>()
  private readonly waiting = new Map<string, ((answer?: Event) => void)[]>()
  private readonly peer: SocketPeer
  private isOpen = true

  constructor(
    private readonly socket: WebSocket,
    private readonly listener: LinkListener,
  ) {
    this.peer = socketPeer(socket)
    socket.on('message', (data: Buffer) => this.isOpen && this.receive(data))
  }

  send(command: object): void {
    this.peer.send(command)
  }

  /** Resolves with the first answer, or with nothing if the link ends first. */
  request(command: object, id: string = randomUUID()): Promise<Event | undefined> {
    return new Promise((resolve) => {
      if (!this.isOpen) return resolve(undefined)
      this.send({ ...command, id })
      this.waiting.set(id, [...(this.waiting.get(id) ?? []), resolve])
    })
  }

  /** Nothing that the device sends from now on is read. */
  close(code?: number, reason?: string): void {
    this.isOpen = false
    this.socket.close(code, reason)
    for (const id of this.waiting.keys()) this.settle(id)
  }

  private settle(id: string, answer?: Event): void {
    for (const resolve of this.waiting.get(id) ?? []) resolve(answer)
    this.waiting.delete(id)
  }

  private receive(data: Buffer): void {
    let replyTo: string | undefined
    let event: Event | undefined
    try {
      if (data.length > MAX_FRAME_BYTES) throw new ProxyError('too_large', 'A frame may have 32 MB.')
      const frame = parseFrame(data.toString())
      replyTo = (frame as Event | null)?.replyTo?.toString()
      event = parseEvent(frame)
    } catch (error) {
      if (replyTo === undefined) this.listener.fault(messageOf(error))
      else event = errorEvent(new Error(`The machine's answer cannot be read. ${messageOf(error)}`))
    }
    if (!event) return
    if (replyTo !== undefined) this.settle(replyTo, event)
    else if ('streamId' in event) this.terminals.get(event.streamId)?.(event)
    else this.listener.event(event, data.length)
  }
}
