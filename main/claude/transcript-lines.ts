import { createHash } from 'node:crypto'
import { closeSync, openSync, readSync } from 'node:fs'

const CHUNK_BYTES = 64 * 1024
/** A longer line is taken for a corrupt one, to bound memory. */
const MAX_LINE_BYTES = 128 * 1024 * 1024
const FINGERPRINT_BYTES = 4096
const NEWLINE = 0x0a

/** Byte offsets in a file. A line's `end` is past its newline. */
export interface Span {
  start: number
  end: number
}

export interface Line extends Span {
  /** Overwritten when the next line is read. */
  bytes: Buffer
  /** False for a last line with no newline, which may be half written. */
  isEnded: boolean
}

/** Kept for the next reader: a buffer for each of a thousand files would swell the process. */
let spare: Buffer | undefined

/** Reads lines as they are asked for, through one buffer. */
export function* readLines(path: string, from: number, to: number): Generator<Line> {
  const file = openSync(path, 'r')
  const first = spare ?? Buffer.allocUnsafe(CHUNK_BYTES)
  spare = undefined
  try {
    let buffer = first
    let [start, position, held] = [from, from, 0]
    while (position < to) {
      if (held === MAX_LINE_BYTES) held = 0
      if (held === buffer.length) buffer = Buffer.concat([buffer], held * 2)
      const count = readSync(file, buffer, held, Math.min(buffer.length - held, to - position), position)
      if (count === 0) break
      position += count
      const filled = buffer.subarray(0, held + count)
      let next = 0
      for (let at = filled.indexOf(NEWLINE, held); at >= 0; at = filled.indexOf(NEWLINE, next)) {
        const end = position - filled.length + at + 1
        yield { start, end, bytes: filled.subarray(next, at), isEnded: true }
        start = end
        next = at + 1
      }
      held = filled.copy(buffer, 0, next)
    }
    if (held > 0) yield { start, end: position, bytes: buffer.subarray(0, held), isEnded: false }
  } finally {
    spare = first
    closeSync(file)
  }
}

/** Opens the file once for all of them. */
export function readSpans(path: string, spans: Span[]): Buffer[] {
  const file = openSync(path, 'r')
  try {
    return spans.map(({ start, end }) => {
      const buffer = Buffer.allocUnsafe(end - start)
      return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start))
    })
  } finally {
    closeSync(file)
  }
}

export const readSpan = (path: string, span: Span): Buffer => readSpans(path, [span])[0] as Buffer

/** Stays the same while a file only grows. The CLI also rewrites transcripts, which makes old offsets useless. */
export const fingerprint = (path: string, end: number): string =>
  createHash('sha1')
    .update(readSpan(path, { start: Math.max(0, end - FINGERPRINT_BYTES), end }))
    .digest('base64')
