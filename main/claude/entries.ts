import { fieldsOf, stringOf, type TranscriptRecord, toMessage } from './records'
import { toSessionMessage } from './session-message'
import type { Span } from './transcript-lines'

/** The older messages that a compaction keeps as they are. They follow `anchor`: the summary, or the boundary. */
export interface Kept {
  anchor: string
  /** All of them in order or, from older releases, the first and the last. */
  uuids: string[]
  isRange: boolean
}

/** A record without its text: where it lies in the file and in the conversation. */
export interface Entry extends Span {
  uuid: string
  parent: string
  time: number
  /** `note` is an attachment or a system record; `aside` is a subagent's record or a progress report. */
  kind: 'prompt' | 'reply' | 'result' | 'meta' | 'note' | 'aside'
  /** One reply of the model is stored as a record per block, all with this id. */
  replyId: string
  /** Its id as the Agent SDK gives it, or empty where the SDK leaves it out. */
  sdkId: string
  /** Whether `toMessage` makes a message of it. */
  isShown: boolean
  compaction?: { follows: string; kept?: Kept }
}

const LINKED_TYPES = new Set<unknown>(['user', 'assistant', 'system', 'attachment', 'progress'])

function kindOf(record: TranscriptRecord): Entry['kind'] {
  if (record.isSidechain || record.teamName || record.type === 'progress') return 'aside'
  if (record.type === 'assistant') return 'reply'
  if (record.type !== 'user') return fieldsOf(record.attachment).type === 'fork_briefing' ? 'aside' : 'note'
  const { content } = fieldsOf(record.message)
  if (Array.isArray(content) && content.some((part) => fieldsOf(part).type === 'tool_result')) return 'result'
  return record.isMeta ? 'meta' : 'prompt'
}

function keptBy(record: TranscriptRecord): Kept | undefined {
  const { preservedMessages, preservedSegment } = fieldsOf(record.compactMetadata)
  const { anchorUuid, uuids, headUuid, tailUuid } = fieldsOf(preservedMessages ?? preservedSegment)
  const listed = (Array.isArray(uuids) ? uuids : [headUuid, tailUuid]).map(stringOf).filter(Boolean)
  return listed.length > 0 ? { anchor: stringOf(anchorUuid), uuids: listed, isRange: !preservedMessages } : undefined
}

/** Undefined for bookkeeping, which has no place in the conversation. */
export function toEntry(record: TranscriptRecord, { start, end }: Span): Entry | undefined {
  if (!LINKED_TYPES.has(record.type) || typeof record.uuid !== 'string') return undefined
  const isBoundary = record.subtype === 'compact_boundary'
  return {
    start,
    end,
    uuid: record.uuid,
    parent: stringOf(record.parentUuid),
    time: Date.parse(stringOf(record.timestamp)) || 0,
    kind: kindOf(record),
    replyId: record.type === 'assistant' ? stringOf(fieldsOf(record.message).id) || record.uuid : '',
    sdkId: toSessionMessage(record)?.uuid ?? '',
    isShown: toMessage(record) !== undefined,
    compaction: isBoundary ? { follows: stringOf(record.logicalParentUuid), kept: keptBy(record) } : undefined,
  }
}
