import type { Entry } from '../claude/entries'
import { capMessage, parseRecord, type TranscriptRecord, toMessage } from '../claude/records'
import { type SessionMessage, toSessionMessage } from '../claude/session-message'
import { readSpans } from '../claude/transcript-lines'
import { type Block, type Message, ProxyError } from '../protocol'
import { Pacer } from '../support/pacer'
import type { Outline } from './outline'

const DEFAULT_PAGE_SIZE = 50
const LOAD_BATCH = 16
/** Half a frame: 500 messages of several full blocks each would not fit one. */
const MAX_PAGE_BYTES = 16 * 1024 * 1024
/** About the most that one record takes once its blocks are cut. */
const CAPPED_RECORD_BYTES = 256 * 1024

export interface Range {
  offset?: number
  limit?: number
}

export interface PageRequest {
  before?: string
  after?: string
  around?: string
  limit?: number
}

export interface Page {
  messages: Message[]
  before?: string
  after?: string
}

async function* load<T>(path: string, entries: Entry[], convert: (record: TranscriptRecord) => T | undefined) {
  const pacer = new Pacer()
  // In batches, so that no file stays open for a reader that is slow or has gone.
  for (let from = 0; from < entries.length; from += LOAD_BATCH) {
    const batch = entries.slice(from, from + LOAD_BATCH)
    for (const [index, bytes] of readSpans(path, batch).entries()) {
      const record = parseRecord(bytes.toString())
      if (!record || record.uuid !== batch[index]?.uuid) {
        throw new ProxyError('internal', 'The transcript was rewritten. Ask again.')
      }
      const converted = convert(record)
      if (converted) yield converted
      if (pacer.isDue) await pacer.rest()
    }
  }
}

/** As the Agent SDK's `getSessionMessages`. Only a negative `offset` spares reading back to the last compaction. */
export async function readSessionMessages(
  outline: Outline,
  { offset = 0, limit }: Range,
): Promise<AsyncIterable<SessionMessage>> {
  const { entries } = await outline.messages('model', ({ length }) => offset < 0 && length >= -offset)
  return load(outline.path, entries.slice(offset).slice(0, limit || undefined), toSessionMessage)
}

const indexOf = (entries: Entry[], id: string) => entries.findLastIndex(({ uuid }) => uuid === id)
const noSuchMessage = (id: string) => new ProxyError('not_found', `The session has no message ${id}.`)

/** Reads back to the message and `lead` messages before it. One that a rewind left behind is shown among them all. */
async function locate(outline: Outline, id: string, lead: number) {
  const isEnough = (entries: Entry[]) => indexOf(entries, id) >= lead
  const all = await outline.everything(isEnough)
  const position = all.entries[indexOf(all.entries, id)]?.start
  if (position === undefined) throw noSuchMessage(id)
  const isPast = (entries: Entry[]) => (entries[0]?.start ?? position) < position
  const current = await outline.messages('reader', (entries) => (indexOf(entries, id) < 0 ? isPast : isEnough)(entries))
  const thread = indexOf(current.entries, id) < 0 ? all : current
  return { ...thread, index: indexOf(thread.entries, id) }
}

/** A page's edges are the ids of its first and last message. */
export async function readPage(outline: Outline, request: PageRequest): Promise<Page> {
  const { before, after, around, limit = DEFAULT_PAGE_SIZE } = request
  const [anchor, another] = [before, after, around].filter((id) => id !== undefined)
  if (another !== undefined) throw new ProxyError('bad_request', 'Give only one of before, after and around.')
  const lead = after ? 0 : around ? Math.floor(limit / 2) : limit
  // One more than is needed tells whether anything lies before the page.
  const { entries, index = entries.length }: { entries: Entry[]; index?: number } = anchor
    ? await locate(outline, anchor, lead + 1)
    : await outline.messages('reader', ({ length }) => length > limit)

  const pivot = after ? index + 1 : index
  let from = Math.max(0, pivot - lead)
  let to = after || around ? Math.min(entries.length, from + limit) : pivot
  const sizeOf = (entry?: Entry) => (entry ? Math.min(entry.end - entry.start, CAPPED_RECORD_BYTES) : 0)
  let size = entries.slice(from, to).reduce((sum, entry) => sum + sizeOf(entry), 0)
  while (size > MAX_PAGE_BYTES) size -= sizeOf(entries[pivot - from >= to - pivot ? from++ : --to])

  const messages: Message[] = []
  for await (const message of load(outline.path, entries.slice(from, to), toMessage)) messages.push(capMessage(message))
  return {
    messages,
    before: from > 0 ? messages[0]?.id : undefined,
    after: to < entries.length ? messages.at(-1)?.id : undefined,
  }
}

export async function readBlock(outline: Outline, messageId: string, index: number): Promise<Block> {
  const { entries } = await outline.everything((entries) => indexOf(entries, messageId) >= 0)
  const wanted = entries.filter(({ uuid }) => uuid === messageId).slice(-1)
  for await (const { blocks } of load(outline.path, wanted, toMessage)) {
    if (blocks[index]) return blocks[index]
    throw new ProxyError('not_found', `The message has ${blocks.length} blocks, counted from 0.`)
  }
  throw noSuchMessage(messageId)
}
