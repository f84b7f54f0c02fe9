// What the CLI's session picker and the Agent SDK's listSessions make of a transcript, from its two ends alone.
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { fieldsOf, parseRecord, stringOf, type TranscriptRecord } from './records'
import { readLines, readSpan } from './transcript-lines'

/** The CLI repeats its titles so that they stay within this distance of the end. */
const END_BYTES = 64 * 1024
/** A file with no working folder this far in is not a session. */
const MAX_PREAMBLE_BYTES = 4 * 1024 * 1024
const MAX_TITLE_LENGTH = 200
const LABEL = /"(customTitle|aiTitle|lastPrompt|summary|relocatedCwd|continuedInSessionId)":/

export const sessionInfo = z.object({
  /** Empty while nothing has been said. Such a session is not listed. */
  title: z.string(),
  cwd: z.string(),
  createdAt: z.number().optional(),
  gitBranch: z.string().optional(),
  /** The session that took this one's place. */
  continuedIn: z.string().optional(),
})
export type SessionInfo = z.infer<typeof sessionInfo>

type Labels = Partial<Record<'custom' | 'ai' | 'lastPrompt' | 'summary' | 'cwd' | 'continuedIn', string>>

/** Holds the session's subagents, large tool results and title. */
export const sessionFolder = (path: string): string => path.replace(/\.jsonl$/, '')
const titleFile = (path: string) => join(sessionFolder(path), 'custom-title.json')

function noteLabels(labels: Labels, record: TranscriptRecord = {}): void {
  if (record.type === 'custom-title') labels.custom = stringOf(record.customTitle)
  if (record.type === 'ai-title') labels.ai = stringOf(record.aiTitle)
  if (record.type === 'relocated') labels.cwd = stringOf(record.relocatedCwd)
  if (record.type === 'continued-in') labels.continuedIn = stringOf(record.continuedInSessionId)
  if (typeof record.lastPrompt === 'string') labels.lastPrompt = record.lastPrompt
  if (typeof record.summary === 'string') labels.summary = record.summary
}

/** `fallback` names a session that has no prose: one that holds only a command or an image. */
function promptOf(record: TranscriptRecord): { prompt?: string; fallback?: string } {
  if (record.type !== 'user' || record.isMeta || record.isCompactSummary) return {}
  const { content } = fieldsOf(record.message)
  const parts = Array.isArray(content) ? content.map(fieldsOf) : [{ type: 'text', text: content }]
  if (parts.some(({ type }) => type === 'tool_result')) return {}
  let fallback: string | undefined
  for (const part of parts) {
    const unwrapped = stringOf(part.text).replace(
      /\n{0,2}<pasted_content id="\w+">\n|\n<\/pasted_content[^>]*>\n{0,2}/g,
      '',
    )
    const text = unwrapped.trim().slice(0, END_BYTES).replaceAll('\n', ' ')
    const shell = /^<bash-input>(.*?)<\/bash-input>/.exec(text)?.[1]
    if (shell) return { prompt: `! ${shell.trim()}` }
    if (text && !/^(<[a-z][\w-]*[\s>]|\[Request interrupted by user)/.test(text)) {
      const start = text.slice(0, MAX_TITLE_LENGTH).replace(/\p{Cs}$/u, '')
      return { prompt: start === text ? text : `${start.trim()}…` }
    }
    fallback ??= /<command-name>([^<]*)</.exec(text)?.[1] ?? { image: 'Image', document: 'Document' }[String(part.type)]
  }
  return { fallback }
}

function readHead(path: string, size: number) {
  const labels: Labels = {}
  const first: Partial<Record<'cwd' | 'timestamp' | 'gitBranch' | 'prompt' | 'fallback', string>> = {}
  for (const { start, end, bytes } of readLines(path, 0, size)) {
    const record = !first.prompt || bytes.includes('Title":') ? parseRecord(bytes.toString()) : undefined
    if (start === 0 && record?.isSidechain) return undefined
    if (record) {
      const { prompt, fallback } = promptOf(record)
      noteLabels(labels, record)
      first.cwd ||= stringOf(record.cwd)
      first.timestamp ||= stringOf(record.timestamp ?? fieldsOf(record.snapshot).timestamp)
      first.gitBranch ||= stringOf(record.gitBranch)
      first.prompt ||= prompt
      first.fallback ||= fallback
    }
    if (end >= (first.cwd ? END_BYTES : MAX_PREAMBLE_BYTES)) break
  }
  return { ...first, labels }
}

function readTail(path: string, size: number): Labels & { gitBranch: string } {
  const labels: Labels = {}
  let lastWithBranch = ''
  const decode = (line: string) => parseRecord(Buffer.from(line, 'latin1').toString())
  for (const { bytes, isEnded } of readLines(path, Math.max(0, size - END_BYTES), size)) {
    // Most lines are only searched, and Latin-1 costs nothing to decode.
    const line = bytes.toString('latin1')
    if (LABEL.test(line)) noteLabels(labels, decode(line))
    if (labels.continuedIn && line.includes('"type":"assistant"')) labels.continuedIn = undefined
    if (isEnded && line.lastIndexOf('"gitBranch":') >= 0) lastWithBranch = line
  }
  const branch = /"gitBranch": ?"(?:[^"\\]|\\.)*"/.exec(
    lastWithBranch.slice(lastWithBranch.lastIndexOf('"gitBranch":')),
  )
  return { ...labels, gitBranch: stringOf(decode(`{${branch?.[0]}}`)?.gitBranch) }
}

const savedTitle = (path: string): string =>
  existsSync(titleFile(path)) ? stringOf(parseRecord(readFileSync(titleFile(path), 'utf8'))?.customTitle) : ''

/** Undefined for a file that holds no session: a subagent's, or one with bookkeeping only. */
export function readSessionInfo(path: string, size: number): SessionInfo | undefined {
  const head = readHead(path, size)
  if (!head?.cwd) return undefined
  const tail = readTail(path, size)
  const given = tail.custom || savedTitle(path) || head.labels.custom || tail.ai || head.labels.ai
  return {
    title: given || tail.lastPrompt || tail.summary || head.prompt || head.fallback || '',
    cwd: tail.cwd || head.cwd,
    createdAt: Date.parse(head.timestamp ?? '') || undefined,
    gitBranch: tail.gitBranch || head.gitBranch || undefined,
    continuedIn: tail.continuedIn,
  }
}

/** As `/rename` does it: a record, and a file that outlasts the record's place near the end. */
export function writeTitle(path: string, sessionId: string, customTitle: string): void {
  const { size } = statSync(path)
  const isEnded = readSpan(path, { start: size - 1, end: size }).toString() === '\n'
  mkdirSync(dirname(titleFile(path)), { recursive: true, mode: 0o700 })
  const saved = { customTitle, by: 'user', at: new Date().toISOString() }
  writeFileAtomic.sync(titleFile(path), JSON.stringify(saved), { mode: 0o600 })
  const record = JSON.stringify({ type: 'custom-title', customTitle, sessionId })
  appendFileSync(path, `${isEnded ? '' : '\n'}${record}\n`)
}
