import { type FSWatcher, readdirSync, type Stats, statSync, watch } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { findTranscript, projectsDir } from '../claude/paths'
import { readSessionInfo, type SessionInfo } from '../claude/session-info'
import { Emitter } from '../support/emitter'
import type { Host } from '../support/host'
import { Pacer } from '../support/pacer'
import { loadSummaries, saveSummaries, type Transcript } from './summary-cache'

/** A watch event can be lost, so a request that finds the last full look older than this takes another. */
const TRUST_WATCHERS_MS = 60_000
const SAVE_DELAY_MS = 30_000
const TRANSCRIPT_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl$/i

export type Session = Transcript & { info: SessionInfo }

export const titleOf = ({ info }: Session): string => info.title || 'Untitled'

interface Folder {
  /** Differs for a folder that was made anew, which needs a new watcher. */
  identity: string
  /** Changes when a file is added or removed, with no need for a watch event. */
  modifiedAt: number
  watcher?: FSWatcher
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    // What vanished or cannot be read is not history.
    return undefined
  }
}

const statOf = (path: string): Stats | undefined => attempt(() => statSync(path))
const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? []
const isSession = (transcript?: Transcript): transcript is Session => transcript?.info !== undefined

/** Every transcript with its title and folder. A file is read again only when its size or time has changed. */
export class Catalog {
  private readonly root: string
  private readonly cachePath: string
  private readonly transcripts: Map<string, Transcript>
  private readonly folders = new Map<string, Folder>()
  private readonly touched = new Set<string>()
  private readonly activity = new Emitter()
  private rootWatcher?: FSWatcher
  private listing?: Session[]
  private pathsById = new Map<string, string>()
  private scannedAt = 0
  private queue: Promise<unknown> = Promise.resolve()
  private saveTimer?: NodeJS.Timeout
  private isClosed = false

  /** Something was written. `list` then tells what. */
  readonly onActivity = this.activity.subscribe

  constructor(private readonly host: Host) {
    this.root = projectsDir(host.claudeConfigDir)
    this.cachePath = join(host.stateDir, 'cache', 'sessions.json')
    this.transcripts = new Map(loadSummaries(this.cachePath).map((transcript) => [transcript.path, transcript]))
  }

  /** Newest first, one for each id. It is the same array until something changes. */
  list(): Promise<Session[]> {
    const listed = this.queue.then(async () => {
      await this.refresh()
      this.listing ??= this.sorted()
      return this.listing
    })
    this.queue = listed.catch(() => {})
    return listed
  }

  /** Looks at the file itself, so it never lags. */
  find(id: string): Session | undefined {
    if (!TRANSCRIPT_NAME.test(`${id}.jsonl`)) return undefined
    const known = this.pathsById.get(id)
    const session = known ? this.update(known) : undefined
    if (isSession(session)) return session
    const path = findTranscript(this.host.claudeConfigDir, id)
    const found = path ? this.update(path) : undefined
    return isSession(found) ? found : undefined
  }

  update(path: string): Transcript | undefined {
    const [known, stats] = [this.transcripts.get(path), statOf(path)]
    if (!stats?.isFile()) return this.forget(path)
    const [size, modifiedAt] = [stats.size, stats.mtime.getTime()]
    if (known?.size === size && known.modifiedAt === modifiedAt) return known
    const id = basename(path, '.jsonl')
    const transcript = attempt(() => ({ id, path, size, modifiedAt, info: readSessionInfo(path, size) }))
    if (!transcript) return this.forget(path)
    this.transcripts.set(path, transcript)
    this.noteChange()
    return transcript
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.queue
    this.rootWatcher?.close()
    for (const { watcher } of this.folders.values()) watcher?.close()
    if (this.saveTimer) this.save()
  }

  private async refresh(): Promise<void> {
    const pacer = new Pacer()
    // Lets in the watch events that are already waiting.
    await pacer.rest()
    const isFull = Date.now() - this.scannedAt > TRUST_WATCHERS_MS
    if (isFull) this.scannedAt = Date.now()
    const changed = this.changedFolders(isFull)
    const paths = new Set(this.touched)
    this.touched.clear()
    if (isFull || changed.size > 0) {
      for (const path of this.transcripts.keys()) {
        const folder = dirname(path)
        if (!this.folders.has(folder)) this.forget(path)
        else if (changed.has(folder)) paths.add(path)
      }
    }
    for (const folder of changed) {
      for (const name of namesIn(folder)) if (TRANSCRIPT_NAME.test(name)) paths.add(folder + sep + name)
      if (pacer.isDue) await pacer.rest()
    }
    for (const path of paths) {
      if (this.isClosed) return
      this.update(path)
      if (pacer.isDue) await pacer.rest()
    }
  }

  /** The project folders that have to be looked through, and those that are gone. Keeps one watcher on each. */
  private changedFolders(isFull: boolean): Set<string> {
    const changed = new Set<string>()
    for (const path of new Set([...namesIn(this.root).map((name) => this.root + sep + name), ...this.folders.keys()])) {
      const [known, stats] = [this.folders.get(path), statOf(path)]
      const identity = `${stats?.ino} ${stats?.birthtimeMs}`
      const watcher = known?.identity === identity ? known.watcher : undefined
      if (!watcher) known?.watcher?.close()
      if (stats?.isDirectory()) {
        this.folders.set(path, { identity, modifiedAt: stats.mtimeMs, watcher: watcher ?? this.watch(path) })
        if (isFull || !watcher || known?.modifiedAt !== stats.mtimeMs) changed.add(path)
      } else if (this.folders.delete(path)) changed.add(path)
    }
    this.rootWatcher ??= this.watch(this.root)
    return changed
  }

  private watch(folder: string): FSWatcher | undefined {
    if (this.isClosed) return undefined
    const onEvent = (_: string, name: string | null) => {
      if (name && TRANSCRIPT_NAME.test(name) && folder !== this.root) this.touched.add(folder + sep + name)
      this.activity.emit()
    }
    return attempt(() => watch(folder, { persistent: false }, onEvent).on('error', () => this.folders.delete(folder)))
  }

  private sorted(): Session[] {
    const sessions = [...this.transcripts.values()].filter(isSession)
    sessions.sort((a, b) => b.modifiedAt - a.modifiedAt || (a.id < b.id ? 1 : -1))
    this.pathsById = new Map(sessions.map(({ id, path }) => [id, path] as const).reverse())
    return sessions.filter(({ id, path }) => this.pathsById.get(id) === path)
  }

  private forget(path: string): undefined {
    if (this.transcripts.delete(path)) this.noteChange()
  }

  private noteChange(): void {
    this.listing = undefined
    if (!this.isClosed) this.saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref()
  }

  private save(): void {
    clearTimeout(this.saveTimer)
    this.saveTimer = undefined
    try {
      saveSummaries(this.cachePath, [...this.transcripts.values()])
    } catch (err) {
      this.host.log.warn({ err }, 'the list of sessions could not be cached')
    }
  }
}
