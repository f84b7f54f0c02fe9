import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'

const CLOCK_DRIFT_MS = 10_000

const liveSession = z.object({
  pid: z.int().min(2),
  sessionId: z.string(),
  cwd: z.string(),
  startedAt: z.number().optional(),
  name: z.string().optional(),
  /** `derived` for a name that the CLI made up from the folder's. */
  nameSource: z.string().optional(),
  status: z.string().optional(),
  /** `cli` at a terminal, `sdk-…` for `claude -p` and the Agent SDK. */
  entrypoint: z.string().optional(),
  /** When the process started: clock ticks on Linux, the date that `ps` prints on macOS. */
  procStart: z.string().optional(),
  /** `session:@window.%pane`, where it runs in tmux. */
  tmux: z.string().optional(),
  waitingFor: z.string().optional(),
})
export type LiveSession = z.infer<typeof liveSession>

export const liveSessionsDir = (configDir: string): string => join(configDir, 'sessions')

/** False too for a pid that has since gone to another process, where the system shows that. */
export function isRunning({ pid, procStart }: Pick<LiveSession, 'pid' | 'procStart'>): boolean {
  try {
    process.kill(pid, 0)
    if (process.platform !== 'linux') return true
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    return fields[0] !== 'Z' && (!procStart || fields[19] === procStart)
  } catch {
    return false
  }
}

export function readLiveSession(configDir: string, pid: number): LiveSession | undefined {
  try {
    const session = liveSession.parse(JSON.parse(readFileSync(join(liveSessionsDir(configDir), `${pid}.json`), 'utf8')))
    // A file from before the last boot names a pid that is now some other program's.
    const bootedAt = Date.now() - uptime() * 1000 - CLOCK_DRIFT_MS
    const isLeftover = process.platform !== 'linux' && (session.startedAt ?? bootedAt) < bootedAt
    return !isLeftover && isRunning(session) ? session : undefined
  } catch {
    return undefined
  }
}

/** Every running `claude`, from the files that `claude agents --json` reads. Ours are among them. */
export function listLiveSessions(configDir: string): LiveSession[] {
  const folder = liveSessionsDir(configDir)
  if (!existsSync(folder)) return []
  return readdirSync(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .flatMap((name) => readLiveSession(configDir, Number.parseInt(name, 10)) ?? [])
}

export const findLiveSession = (configDir: string, sessionId: string): LiveSession | undefined =>
  listLiveSessions(configDir).find((live) => live.sessionId === sessionId)

/** Before a process is signalled: a killed Claude leaves its file, and its pid may since have gone to another. */
export function isStillClaude({ pid, startedAt = 0 }: LiveSession): boolean {
  const elapsed = spawnSync('ps', ['-o', 'etime=', '-p', String(pid)], { encoding: 'utf8' }).stdout?.trim()
  if (!elapsed) return false
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse()
  return Date.now() - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 < startedAt + CLOCK_DRIFT_MS
}
