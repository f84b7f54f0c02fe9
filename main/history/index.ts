import { rm } from 'node:fs/promises'
import { sessionFolder, writeTitle } from '../claude/session-info'
import type { SessionMessage } from '../claude/session-message'
import { type Block, type EventFields, type Project, ProxyError, type SessionSummary } from '../protocol'
import type { Host } from '../support/host'
import { expandPath, resolveFolder } from '../support/user-path'
import { Catalog, type Session, titleOf } from './catalog'
import { Outline } from './outline'
import { type Page, type PageRequest, type Range, readBlock, readPage, readSessionMessages } from './pages'
import { Projects } from './projects'
import { SearchIndex } from './search'

export { followSession } from './follow'
export type { SessionMessage }

const DEFAULT_HITS = 50
/** Outlines make the next page quick. A few are kept, for a while. */
const MAX_OUTLINES = 8
const KEEP_OUTLINE_MS = 5 * 60_000

function summaryOf(session: Session): SessionSummary {
  const { cwd, createdAt, gitBranch } = session.info
  return { id: session.id, title: titleOf(session), cwd, lastModified: session.modifiedAt, createdAt, gitBranch }
}

/** Projects, sessions, messages and search, from the CLI's own transcripts. */
export class History {
  private readonly catalog: Catalog
  private readonly projects: Projects
  private readonly index: SearchIndex
  private readonly outlines = new Map<string, { outline: Outline; expiry: NodeJS.Timeout }>()

  constructor(host: Host) {
    this.projects = new Projects(host)
    this.catalog = new Catalog(host)
    this.index = new SearchIndex(host, this.catalog)
  }

  async listProjects(): Promise<Project[]> {
    return this.projects.list(await this.listed())
  }

  async getProject(id: string): Promise<Project> {
    const project = (await this.listProjects()).find((project) => project.id === id)
    if (!project) throw new ProxyError('not_found', `There is no project ${id}.`)
    return project
  }

  async linkProject(cwd: string): Promise<Project> {
    if (!cwd.trim()) throw new ProxyError('bad_request', 'cwd must name a folder.')
    return this.projects.link(await resolveFolder(cwd), await this.listed())
  }

  /** `cwd` need not exist any more. */
  async listSessions({ cwd, limit }: { cwd?: string; limit?: number } = {}): Promise<SessionSummary[]> {
    let sessions = await this.listed()
    if (cwd) {
      const isKnown = sessions.some(({ info }) => info.cwd === cwd)
      const wanted = isKnown ? cwd : await resolveFolder(cwd).catch(() => expandPath(cwd))
      sessions = sessions.filter(({ info }) => info.cwd === wanted)
    }
    return sessions.slice(0, limit).map(summaryOf)
  }

  async findSession(id: string): Promise<(SessionSummary & { path: string }) | undefined> {
    const session = this.catalog.find(id) ?? (/[A-F]/.test(id) ? this.catalog.find(id.toLowerCase()) : undefined)
    return session && { ...summaryOf(session), path: session.path }
  }

  async getSession(id: string): Promise<SessionSummary & { path: string }> {
    const session = await this.findSession(id)
    if (!session) throw new ProxyError('not_found', `There is no session ${id}.`)
    return session
  }

  async rename(id: string, title: string): Promise<void> {
    const oneLine = title.replace(/\p{Cc}+/gu, ' ').trim()
    if (!oneLine) throw new ProxyError('bad_request', 'title must not be empty.')
    const session = await this.getSession(id)
    writeTitle(session.path, session.id, oneLine)
    this.catalog.update(session.path)
  }

  /** The caller makes sure that no process has the session open. */
  async delete(id: string): Promise<void> {
    const { path } = await this.getSession(id)
    await rm(path, { force: true })
    await rm(sessionFolder(path), { recursive: true, force: true })
    this.catalog.update(path)
    this.dropOutline(path)
    // A project that was moved can leave a copy in its old folder.
    if (await this.findSession(id)) await this.delete(id)
  }

  /** Each message is read when it is asked for, so that a whole session need never be in memory. */
  async sessionMessages(id: string, range: Range = {}): Promise<AsyncIterable<SessionMessage>> {
    return readSessionMessages(await this.outlineOf(id), range)
  }

  async page(id: string, request: PageRequest): Promise<Page> {
    return readPage(await this.outlineOf(id), request)
  }

  async block(id: string, messageId: string, index: number): Promise<Block> {
    return readBlock(await this.outlineOf(id), messageId, index)
  }

  search(query: string, limit = DEFAULT_HITS): Promise<EventFields<'search_results'>> {
    return this.index.search(query, limit)
  }

  async close(): Promise<void> {
    for (const path of this.outlines.keys()) this.dropOutline(path)
    await Promise.all([this.index.close(), this.catalog.close()])
  }

  /** As in the CLI's picker: not the sessions in which nothing was said, nor those that go on under another id. */
  private async listed(): Promise<Session[]> {
    const sessions = await this.catalog.list()
    return sessions.filter(({ info }) => info.title && !(info.continuedIn && this.catalog.find(info.continuedIn)))
  }

  private async outlineOf(id: string): Promise<Outline> {
    const { path } = await this.getSession(id)
    const outline = this.outlines.get(path)?.outline ?? new Outline(path)
    this.dropOutline(path)
    this.outlines.set(path, { outline, expiry: setTimeout(() => this.dropOutline(path), KEEP_OUTLINE_MS).unref() })
    for (const oldest of [...this.outlines.keys()].slice(0, -MAX_OUTLINES)) this.dropOutline(oldest)
    return outline
  }

  private dropOutline(path: string): void {
    clearTimeout(this.outlines.get(path)?.expiry)
    this.outlines.delete(path)
  }
}
