import type { CommandFields, Event, Project, SessionSummary } from '../protocol'
import type { ParsedCommand } from '../protocol/parse'
import type { Device } from './device'

/** Marks a page's edge as the hub's, since the device could not read it. */
const EDGE = 'hub:'
const MAX_EDGES = 100

/** Answers one viewer from the hub's copy, where an offline device cannot. */
export class Archive {
  /** The message at each edge that the device gave out, so that paging goes on once the device has gone. */
  private edges: { sessionId: string; before: string; messageId: string }[] = []

  constructor(private readonly device: Device) {}

  /** Nothing where the device has to answer. */
  answer({ type, fields }: ParsedCommand): Event | undefined {
    if (type === 'get_messages') return this.readPage(fields)
    if (this.device.link) return undefined
    if (type === 'list_projects') return { type: 'projects', projects: this.projects() }
    if (type === 'list_sessions') {
      const sessions = this.sessions().filter(({ cwd }) => !fields.cwd || cwd === fields.cwd)
      return { type: 'sessions_list', sessions: sessions.slice(0, fields.limit) }
    }
    const session = type === 'get_session' && this.sessions().find(({ id }) => id === fields.sessionId)
    return session ? { type: 'session', session } : undefined
  }

  /** Is shown each of the device's answers. */
  note(answer: Event): void {
    if (answer.type !== 'messages' || !answer.before || !answer.messages[0]) return
    const edge = { sessionId: answer.sessionId, before: answer.before, messageId: answer.messages[0].id }
    this.edges = [edge, ...this.edges.slice(0, MAX_EDGES)]
  }

  private readPage({ sessionId, before, after, around, limit }: CommandFields<'get_messages'>): Event | undefined {
    const { messages, link } = this.device
    const isOwnEdge = before?.startsWith(EDGE)
    if ((link && !isOwnEdge) || after || around) return undefined
    const seq = before && (isOwnEdge ? Number(before.slice(EDGE.length)) : this.seqAt(sessionId, before))
    if (before && !seq) return undefined
    const page = messages.before({ sessionId }, seq || undefined, limit)
    const first = page[0]?.seq
    const hasMore = first !== undefined && messages.before({ sessionId }, first, 1).length > 0
    return {
      type: 'messages',
      sessionId,
      messages: page.map(({ event }) => event.message),
      before: hasMore ? `${EDGE}${first}` : undefined,
    }
  }

  private seqAt(sessionId: string, before: string): number | undefined {
    const edge = this.edges.find((edge) => edge.sessionId === sessionId && edge.before === before)
    return edge && this.device.messages.find({ sessionId }, edge)
  }

  /** Newest first. */
  private sessions(): SessionSummary[] {
    const byId = new Map<string, SessionSummary>()
    for (const { agentSessionId: id, title, agentWorkDir: cwd, updatedAt: lastModified } of this.device.chats.list()) {
      if (!byId.has(id)) byId.set(id, { id, title, cwd, lastModified })
    }
    return [...byId.values()]
  }

  private projects(): Project[] {
    const byCwd = new Map<string, Project>()
    for (const { cwd, lastModified } of this.sessions().filter(({ cwd }) => cwd)) {
      const project = byCwd.get(cwd) ?? { id: cwd, cwd, sessionCount: 0, updatedAt: lastModified }
      byCwd.set(cwd, { ...project, sessionCount: project.sessionCount + 1 })
    }
    return [...byCwd.values()]
  }
}
