import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { statusLine } from '../protocol'
import type { Host } from '../support/host'
import { RETENTION_MS } from '../support/journal'
import { StateFile, tryWriting } from '../support/state-file'

/** Offsets and status lines can be found again, so they are saved at leisure. */
const LAZY_SAVE_MS = 2000

/** The part of one transcript that was written while its session was in the window. */
const segment = z.object({
  sessionId: z.string(),
  path: z.string(),
  start: z.number(),
  /** How far it has been read; in all but the last segment, its end. */
  end: z.number(),
  /** Where the offset of a change of session is not known, its time bounds the segment. */
  since: z.number().optional(),
  until: z.number().optional(),
})
export type Segment = z.infer<typeof segment>

const windowRecord = z.object({
  windowId: z.string().regex(/^[\w-]+$/),
  chatId: z.union([z.string(), z.number()]).optional(),
  /** The id of the command that created it. */
  createdBy: z.string().optional(),
  name: z.string(),
  cwd: z.string(),
  configDir: z.string(),
  /** The arguments for a revival. */
  args: z.array(z.string()),
  segments: z.tuple([segment], segment),
  /** Claude's, where that is not the pane's own. */
  pid: z.number().optional(),
  /** False once it is known to be stopped: what its transcript gains after that is another process's. */
  wasRunning: z.boolean().default(true),
  statusLine: statusLine.optional(),
  /** A closed window is kept for a while, so that its cursors stay good. */
  closedAt: z.number().optional(),
})
export type WindowRecord = z.infer<typeof windowRecord>

export const currentSegment = ({ segments }: WindowRecord): Segment => segments.at(-1) ?? segments[0]

export const sessionMapPath = (stateDir: string): string => join(stateDir, 'session_map.json')

/** `windows.json`, and `session_map.json` as a view of it for other programs. */
export class WindowStore {
  readonly records = new Map<string, WindowRecord>()
  /** No window was ever stored here, or the file was damaged. */
  readonly isNew: boolean
  private readonly file: StateFile<WindowRecord[]>
  private timer?: NodeJS.Timeout
  private sessionMap?: string

  constructor(private readonly host: Host) {
    this.file = new StateFile(join(host.stateDir, 'windows.json'), z.array(windowRecord), host)
    const stored = this.file.read()
    this.isNew = !stored
    for (const record of stored ?? []) this.records.set(record.windowId, record)
  }

  save(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    for (const { windowId, closedAt } of this.records.values()) {
      if (closedAt && closedAt < Date.now() - RETENTION_MS) this.records.delete(windowId)
    }
    const records = [...this.records.values()]
    const open = records.filter((record) => !record.closedAt)
    const map = JSON.stringify(
      Object.fromEntries(open.map((record) => [record.windowId, currentSegment(record).sessionId])),
    )
    tryWriting(this.file.path, this.host, () => {
      this.file.write(records)
      if (map !== this.sessionMap) writeFileAtomic.sync(sessionMapPath(this.host.stateDir), map, { fsync: false })
      this.sessionMap = map
    })
  }

  saveLater(): void {
    this.timer ??= setTimeout(() => this.save(), LAZY_SAVE_MS)
  }

  flush(): void {
    if (this.timer) this.save()
  }
}
