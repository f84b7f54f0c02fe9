import { capMessage, type TranscriptRecord, toMessage } from '../claude/records'
import { type Batch, readBatch, sizeOf, TranscriptTail } from '../claude/transcript-tail'
import type { Event, Message } from '../protocol'
import { currentSegment, type Segment, type WindowRecord } from './store'

export interface Entry {
  record: TranscriptRecord
  /** With its blocks whole. */
  message?: Message
  sessionId: string
  /** The position after the record. */
  cursor: string
}

/** `<segment>.<byte offset>.<start of the session's id>`; the last part keeps it good if the segments are lost. */
const formatCursor = (index: number, offset: number, { sessionId }: Segment) =>
  `${index}.${offset}.${sessionId.slice(0, 8)}`

/** A cursor that is not ours means the start: repeating messages is better than losing them. */
function locate({ segments }: WindowRecord, cursor: string): { index: number; offset: number } {
  const [, position, offset, prefix = '?'] = /^(\d+)\.(\d+)\.(\w+)$/.exec(cursor) ?? []
  const matches = (segment?: Segment) => segment?.sessionId.startsWith(prefix)
  const index = matches(segments[Number(position)]) ? Number(position) : segments.findIndex(matches)
  return index < 0 ? { index: 0, offset: 0 } : { index, offset: Number(offset) }
}

export function isAfter(record: WindowRecord, cursor: string, other: string): boolean {
  const [a, b] = [locate(record, cursor), locate(record, other)]
  return a.index === b.index ? a.offset > b.offset : a.index > b.index
}

export function headCursor(record: WindowRecord): string {
  const segment = currentSegment(record)
  return formatCursor(record.segments.length - 1, segment.end, segment)
}

function entriesOf(segment: Segment, index: number, { records }: Batch): Entry[] {
  const { sessionId, since = 0, until = Number.POSITIVE_INFINITY } = segment
  return records.flatMap(({ record, end }) => {
    const time = Date.parse(String(record.timestamp))
    if (time < since || time >= until) return []
    return { record, message: toMessage(record), sessionId, cursor: formatCursor(index, end, segment) }
  })
}

/** The next few records after a cursor, from disk. Undefined once the cursor is at the head. */
export function readAfter(record: WindowRecord, cursor: string): { entries: Entry[]; cursor: string } | undefined {
  const from = locate(record, cursor)
  for (const [index, segment] of record.segments.entries()) {
    if (index < from.index) continue
    const start = Math.max(segment.start, index === from.index ? from.offset : 0)
    const batch = readBatch(segment.path, start, segment.end)
    if (batch.end > start)
      return { entries: entriesOf(segment, index, batch), cursor: formatCursor(index, batch.end, segment) }
  }
  return undefined
}

export function messageEvent(
  windowId: string,
  entry: Entry & { message: Message },
  deliveryId?: string,
): Event<'message'> {
  const { sessionId, cursor, message } = entry
  return { type: 'message', windowId, sessionId, cursor, deliveryId, message: capMessage(message) }
}

export const hasMessage = (entry: Entry): entry is Entry & { message: Message } => entry.message !== undefined

/** Follows the window's current transcript, and moves the head of its log. */
export class MessageLog {
  private tail?: TranscriptTail

  constructor(
    private readonly record: WindowRecord,
    private readonly onEntries: (entries: Entry[]) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  follow(): void {
    this.close()
    const [segment, index] = [currentSegment(this.record), this.record.segments.length - 1]
    const onBatch = (batch: Batch) => {
      segment.end = batch.end
      this.onEntries(entriesOf(segment, index, batch))
    }
    this.tail = new TranscriptTail(segment.path, segment.end, onBatch, this.onError)
  }

  /** Reads all that has been written so far. */
  drain(): void {
    while (this.tail?.check());
  }

  /** The transcript is not where we expected it. */
  correctPath(path: string): void {
    const segment = currentSegment(this.record)
    if (segment.path === path) return
    segment.path = path
    this.follow()
  }

  /** Carries on in another session: from the present end of its transcript, or from the time `since`. */
  switchTo(next: { sessionId: string; path: string; since?: number; isEmpty?: boolean }): void {
    const { sessionId, path, since, isEmpty } = next
    currentSegment(this.record).until = since
    this.drain()
    const start = since || isEmpty ? 0 : sizeOf(path)
    this.record.segments.push({ sessionId, path, start, end: start, since: isEmpty ? undefined : since })
    this.follow()
  }

  close(): void {
    this.tail?.close()
    this.tail = undefined
  }
}
