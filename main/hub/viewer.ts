import { randomUUID } from 'node:crypto'
import type { WebSocket } from 'ws'
import { type SocketPeer, socketPeer } from '../http/socket-peer'
import { type Event, MAX_FRAME_BYTES, ProxyError } from '../protocol'
import { presence } from '../protocol/hub'
import { errorEvent, idOf, type ParsedCommand, parseCommand, parseFrame } from '../protocol/parse'
import { Archive } from './archive'
import type { Device } from './device'
import { Feed } from './feed'
import type { Link } from './link'

/** All viewers share the device's one link, so none may take all of it. */
const MAX_UNANSWERED = 256
const MAX_TERMINALS = 50
/** How long messages wait for the cursors of a viewer that has sent nothing yet. */
const CURSOR_WAIT_MS = 1000

type TerminalCommand = Extract<ParsedCommand, { fields: { streamId: string } }>

const isAboutTerminal = (command: ParsedCommand): command is TerminalCommand => 'streamId' in command.fields

/** These belong to one connection, and end with it. */
export const needsSocket = (command: ParsedCommand): boolean =>
  isAboutTerminal(command) || command.type === 'follow_session' || command.type === 'unfollow_session'

/** What a viewer has opened on a link. */
interface Holdings {
  link?: Link
  /** The hub's stream id for each of the viewer's. */
  terminals: Map<string, string>
  /** A session is here once for each `follow_session`. */
  follows: string[]
}

/** One browser's or script's WebSocket to a device. */
export class Viewer {
  private readonly peer: SocketPeer
  private readonly feed: Feed
  private readonly archive: Archive
  private holdings: Holdings = { terminals: new Map(), follows: [] }
  private unanswered = 0

  constructor(
    private readonly device: Device,
    socket: WebSocket,
  ) {
    this.peer = socketPeer(socket)
    this.archive = new Archive(device)
    this.feed = new Feed(
      device,
      { ...this.peer, close: () => socket.close() },
      (event) => event.type !== 'session_message' || this.held().follows.includes(event.sessionId),
    )
    this.feed.hold()
    const cursorWait = setTimeout(() => this.feed.resume(), CURSOR_WAIT_MS)
    socket.on('message', (data: Buffer) => void this.receive(data))
    socket.once('message', () => this.feed.resume())
    socket.on('close', () => {
      clearTimeout(cursorWait)
      this.close()
    })
  }

  private async receive(data: Buffer): Promise<void> {
    let replyTo: string | number | undefined
    const reply = (answer: Event) => {
      if (replyTo !== undefined || answer.type !== 'ok') this.peer.send({ ...answer, replyTo })
    }
    this.unanswered++
    try {
      if (data.length > MAX_FRAME_BYTES) throw new ProxyError('too_large', 'A frame may have 32 MB.')
      const frame = parseFrame(data.toString())
      replyTo = idOf(frame)
      if ((frame as { type?: string } | null)?.type === 'presence') return reply(this.notePresence(frame))
      const command = parseCommand(frame)
      if (command.type === 'sync_state') return this.sync(command.fields.cursors, reply)
      if (this.unanswered > MAX_UNANSWERED) {
        throw new ProxyError('too_many', `${MAX_UNANSWERED} commands are unanswered. Wait for their answers.`)
      }
      reply(await this.run(command, replyTo?.toString()))
    } catch (error) {
      reply(errorEvent(error))
    } finally {
      this.unanswered--
    }
  }

  private notePresence(frame: unknown): Event {
    const { data } = presence.safeParse(frame)
    if (!data) throw new ProxyError('bad_request', 'presence: `watching` is a window id, a session id or null.')
    this.feed.watching = data.watching
    return { type: 'ok' }
  }

  /** The device never hears of this: its cursors are the hub's. A cursor that the hub lacks replays the whole chat. */
  private sync(cursors: Record<string, string> = {}, reply: (answer: Event) => void): void {
    const { chats, messages } = this.device
    reply(this.device.snapshot())
    this.peer.send(this.device.stateEvent())
    const positions = Object.entries(cursors).flatMap(([windowId, cursor]) => {
      const chatId = chats.idOf(windowId)
      return chatId ? [[windowId, messages.find({ chatId }, { cursor }) ?? 0] as const] : []
    })
    this.feed.resume(new Map(positions))
  }

  private async run(command: ParsedCommand, id: string | undefined): Promise<Event> {
    if (isAboutTerminal(command)) return this.runTerminal(command, id)
    if (command.type === 'follow_session') {
      const { follows } = this.held()
      this.device.reach()
      follows.push(command.fields.sessionId)
      const answer = await this.device.run(command, id)
      if (answer.type === 'error') removeOne(follows, command.fields.sessionId)
      return answer
    }
    // The device counts the follows of all viewers together.
    if (command.type === 'unfollow_session' && !removeOne(this.held().follows, command.fields.sessionId)) {
      return { type: 'ok' }
    }
    const archived = this.archive.answer(command)
    if (archived) return archived
    const answer = await this.device.run(command, id)
    this.archive.note(answer)
    return answer
  }

  private async runTerminal({ type, fields }: TerminalCommand, id: string | undefined): Promise<Event> {
    if (type === 'close_terminal') return this.closeTerminal(fields.streamId)
    const link = this.device.reach()
    const opens = type === 'open_mirror' || type === 'open_shell'
    const streamId = opens ? this.openTerminal(link, fields.streamId) : this.held().terminals.get(fields.streamId)
    if (!streamId && type === 'terminal_ack') return { type: 'ok' }
    if (!streamId) throw new ProxyError('not_found', 'That terminal is closed. Open it again.')
    if (!opens && id === undefined) {
      link.send({ ...fields, type, streamId })
      return { type: 'ok' }
    }
    const answer = await this.device.run({ type, fields: { ...fields, streamId } } as ParsedCommand, id)
    const hasFailed = opens && answer.type === 'error' && this.held().terminals.get(fields.streamId) === streamId
    if (hasFailed) this.closeTerminal(fields.streamId)
    return answer
  }

  private openTerminal(link: Link, ownId: string): string {
    this.closeTerminal(ownId)
    const { terminals } = this.held()
    if (terminals.size >= MAX_TERMINALS) {
      throw new ProxyError('too_many', `A viewer may have ${MAX_TERMINALS} terminals open. Close one first.`)
    }
    const streamId = randomUUID()
    terminals.set(ownId, streamId)
    link.terminals.set(streamId, (event) => {
      this.peer.send({ ...event, streamId: ownId })
      if (event.type !== 'terminal_closed') return
      terminals.delete(ownId)
      link.terminals.delete(streamId)
    })
    return streamId
  }

  private closeTerminal(ownId: string): Event {
    const { link, terminals } = this.held()
    const streamId = terminals.get(ownId)
    terminals.delete(ownId)
    if (streamId && link?.terminals.delete(streamId)) link.send({ type: 'close_terminal', streamId })
    return { type: 'ok' }
  }

  /** The device ends terminals and follows with the link that they were opened on. */
  private held(): Holdings {
    const { link } = this.device
    if (this.holdings.link !== link) this.holdings = { link, terminals: new Map(), follows: [] }
    return this.holdings
  }

  private close(): void {
    const { link, terminals, follows } = this.held()
    for (const ownId of terminals.keys()) this.closeTerminal(ownId)
    for (const sessionId of follows.splice(0)) link?.send({ type: 'unfollow_session', sessionId })
    this.feed.close()
  }
}

function removeOne(list: string[], item: string): boolean {
  const index = list.indexOf(item)
  if (index >= 0) list.splice(index, 1)
  return index >= 0
}
