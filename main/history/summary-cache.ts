import { mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { sessionInfo } from '../claude/session-info'

/** Raise it when `readSessionInfo` would give another answer for the same file. */
const VERSION = 1

const transcript = z.object({
  id: z.string(),
  path: z.string(),
  size: z.number(),
  modifiedAt: z.number(),
  /** Absent for a file that holds no session. */
  info: sessionInfo.optional(),
})
export type Transcript = z.infer<typeof transcript>

const cache = z.object({ version: z.literal(VERSION), transcripts: z.array(transcript) })

/** Empty where the cache is missing, damaged or of another version: the transcripts are then read again. */
export function loadSummaries(path: string): Transcript[] {
  try {
    return cache.parse(JSON.parse(readFileSync(path, 'utf8'))).transcripts
  } catch {
    return []
  }
}

export function saveSummaries(path: string, transcripts: Transcript[]): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileAtomic.sync(path, JSON.stringify({ version: VERSION, transcripts }), { mode: 0o600, fsync: false })
}
