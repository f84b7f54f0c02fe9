import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type HookInput, hookInput, MISSED_START_PREFIX, windowDir } from '../claude/hooks'
import type { LiveSession } from '../claude/live-sessions'
import { expectedTranscript, findTranscript } from '../claude/paths'
import { parseRecord } from '../claude/records'
import type { MessageLog } from './message-log'
import { currentSegment, type WindowRecord } from './store'

/** A hook and the session file may disagree for this long after a change of session. */
const DISAGREE_MS = 2000
/** A resumed session's own records are older than this when the change is noticed. */
const CLOCK_SLACK_MS = 50

/** Keeps a window on its conversation through `/clear`, `/compact`, `/resume` and forks. */
export class SessionTracker {
  /** The CLI can report a throwaway session before the one that it was told to resume. */
  isResuming = false
  private agreedAt: number

  constructor(
    private readonly record: WindowRecord,
    private readonly log: MessageLog,
    private readonly changed: () => void,
  ) {
    this.agreedAt = statSync(currentSegment(record).path, { throwIfNoEntry: false })?.mtimeMs ?? 0
  }

  hearHook(event: string, input: HookInput, missedAt?: number): void {
    if (input.agent_id || (event !== 'SessionStart' && event !== 'UserPromptSubmit')) return
    const { session_id: sessionId, source, cwd } = input
    const isSame = sessionId === currentSegment(this.record).sessionId
    if (!isSame && this.isResuming && source === 'startup') return
    const path = input.transcript_path ?? this.pathOf(sessionId)
    const hasMoved =
      cwd && cwd !== this.record.cwd && event === 'SessionStart' && (source === 'startup' || source === 'resume')
    if (hasMoved) this.record.cwd = cwd
    if (isSame) {
      if (!existsSync(currentSegment(this.record).path)) this.log.correctPath(path)
    } else {
      // A fork's copy of the old history may be written after this hook, so only time tells old from new.
      const isCopy = source === 'fork' || source === 'compact' || event !== 'SessionStart'
      const since =
        missedAt ?? (isCopy ? Date.now() - (event === 'SessionStart' ? CLOCK_SLACK_MS : DISAGREE_MS) : undefined)
      this.log.switchTo({ sessionId, path, since, isEmpty: source === 'clear' || source === 'startup' })
    }
    this.agreedAt = Date.now()
    if (hasMoved || !isSame) this.changed()
  }

  /** For when no hook tells us. Returns false while it is too early to tell. */
  observe({ sessionId }: LiveSession, heardAt: number): boolean {
    const segment = currentSegment(this.record)
    if (sessionId === segment.sessionId) {
      this.agreedAt = Date.now()
      if (heardAt === 0 && !existsSync(segment.path)) this.log.correctPath(this.pathOf(sessionId))
    } else if (Date.now() - Math.max(heardAt, this.agreedAt) < DISAGREE_MS) return false
    else {
      this.log.switchTo({ sessionId, path: this.pathOf(sessionId), since: this.agreedAt + 1 })
      this.agreedAt = Date.now()
      this.changed()
    }
    return true
  }

  /** Goes through the session starts that the hook left on disk while the app was down. */
  catchUp(stateDir: string): void {
    const folder = windowDir(stateDir, this.record.windowId)
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(MISSED_START_PREFIX)) : []
    const starts = names.map((name) => ({ path: join(folder, name), at: statSync(join(folder, name)).mtimeMs }))
    for (const { path, at } of starts.sort((a, b) => a.at - b.at)) {
      const input = hookInput.safeParse(parseRecord(readFileSync(path, 'utf8'))).data
      if (input) this.hearHook('SessionStart', input, at)
      rmSync(path)
    }
  }

  private pathOf(sessionId: string): string {
    const { configDir, cwd } = this.record
    return findTranscript(configDir, sessionId, cwd) ?? expectedTranscript(configDir, sessionId, cwd)
  }
}
