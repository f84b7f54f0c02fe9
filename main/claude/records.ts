import { stripVTControlCharacters } from 'node:util'
import type { Block, Message } from '../protocol'
// Not through the index, which would load every schema into the search thread.
import { MAX_BLOCK_BYTES } from '../protocol/limits'

type Fields = Record<string, unknown>

/** One line of a transcript. Its fields change between releases, so each is checked where it is read. */
export type TranscriptRecord = Fields

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {})
export const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '')

/** Undefined for a corrupt line, which is skipped. */
export function parseRecord(line: string): TranscriptRecord | undefined {
  try {
    const record: unknown = JSON.parse(line.trim())
    return isFields(record) ? record : undefined
  } catch {
    return undefined
  }
}

function toBlocks(content: unknown): Block[] {
  if (typeof content === 'string') return content ? [{ type: 'text', text: content }] : []
  return Array.isArray(content) ? content.map(fieldsOf).flatMap(toBlock) : []
}

function toBlock(part: Fields): Block[] {
  switch (part.type) {
    case 'text':
      return toBlocks(stringOf(part.text))
    case 'thinking':
      return part.thinking ? [{ type: 'thinking', text: stringOf(part.thinking) }] : []
    case 'image': {
      const source = fieldsOf(part.source)
      return [{ type: 'image', mediaType: stringOf(source.media_type), data: stringOf(source.data) }]
    }
    case 'tool_use':
    case 'server_tool_use':
      return [{ type: 'tool_use', id: stringOf(part.id), name: stringOf(part.name), input: fieldsOf(part.input) }]
    case 'tool_result': {
      const inner = toBlocks(part.content)
      const result = { toolUseId: stringOf(part.tool_use_id), text: textOf(inner), isError: part.is_error === true }
      return [{ type: 'tool_result', ...result }, ...inner.filter((block) => block.type === 'image')]
    }
    default:
      return []
  }
}

export const textOf = (blocks: Block[]): string =>
  blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')

function inTag(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)]
  return start < 0 || end < start ? '' : text.slice(start + tag.length + 2, end)
}

/** The CLI stores commands, their output and Esc as user records in wrappers. */
function unwrap(text: string): { kind: Message['kind']; text: string } | undefined {
  if (/^\[Request interrupted by user[^\]]*\]$/.test(text)) return { kind: 'interrupt', text: 'Interrupted' }
  const tag = /^<([a-z-]+)>/.exec(text)?.[1]
  if (tag === 'command-name' || tag === 'command-message') {
    return { kind: 'command', text: `${inTag(text, 'command-name')} ${inTag(text, 'command-args')}`.trim() }
  }
  if (tag === 'bash-input') return { kind: 'command', text: `!${inTag(text, tag).trim()}` }
  const stream = tag && /^(bash|local-command)-std(out|err)$/.exec(tag)?.[1]
  if (!stream) return undefined
  const output = [inTag(text, `${stream}-stdout`), inTag(text, `${stream}-stderr`)].filter(Boolean).join('\n')
  return { kind: 'command_output', text: stripVTControlCharacters(output).trim() }
}

/** The CLI marks a long paste for the model. The user typed only what is inside. */
const withoutPasteTags = (block: Block): Block =>
  block.type === 'text'
    ? { ...block, text: block.text.replace(/<pasted_content id="\w{4}">\n|\n<\/pasted_content id="\w{4}">/g, '') }
    : block

/** Prompts that the CLI writes to itself, such as the notice that a background task ended. */
const isInjected = ({ origin }: Fields): boolean => isFields(origin) && origin.kind !== 'human'

function contentOf(record: TranscriptRecord): unknown {
  if (record.type === 'user' || record.type === 'assistant')
    return isInjected(record) ? '' : fieldsOf(record.message).content
  if (record.type === 'system' && record.subtype === 'local_command') return record.content
  // A prompt sent during a turn is stored only as this attachment.
  const attachment = fieldsOf(record.attachment)
  const isPrompt = attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt'
  return isPrompt && !attachment.isMeta && !isInjected(attachment) ? attachment.prompt : ''
}

/** The message in a record, with its blocks whole. Bookkeeping, meta and subagent records have none. */
export function toMessage(record: TranscriptRecord): Message | undefined {
  if (record.isMeta || record.isSidechain || typeof record.uuid !== 'string') return undefined
  const blocks = toBlocks(contentOf(record))
  if (blocks.length === 0) return undefined
  const role = record.type === 'assistant' ? 'assistant' : 'user'
  const message: Message = { id: record.uuid, role, timestamp: stringOf(record.timestamp), blocks }
  if (record.isApiErrorMessage) return { ...message, kind: 'error' }
  if (record.isCompactSummary) return { ...message, kind: 'compaction' }
  // The CLI pads a resumed conversation with replies of its own.
  if (role === 'assistant') return fieldsOf(record.message).model === '<synthetic>' ? undefined : message

  const wrapped = blocks.length === 1 ? unwrap(textOf(blocks)) : undefined
  if (!wrapped) return { ...message, blocks: blocks.map(withoutPasteTags) }
  return wrapped.text ? { ...message, kind: wrapped.kind, blocks: [{ type: 'text', text: wrapped.text }] } : undefined
}

const fits = (text: string, bytes: number) => text.length * 3 <= bytes || Buffer.byteLength(text) <= bytes

/** Cuts at a character boundary. */
function cut(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read)
}

function capBlock(block: Block): Block {
  if (block.type === 'image')
    return block.data.length <= MAX_BLOCK_BYTES ? block : { ...block, data: '', truncated: true }
  if (block.type !== 'tool_use') {
    return fits(block.text, MAX_BLOCK_BYTES)
      ? block
      : { ...block, text: cut(block.text, MAX_BLOCK_BYTES), truncated: true }
  }
  if (fits(JSON.stringify(block.input), MAX_BLOCK_BYTES)) return block
  const entries = Object.entries(block.input)
  const share = Math.floor(MAX_BLOCK_BYTES / entries.length)
  const capped = entries.map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value)
    return [name, fits(text, share) ? value : cut(text, share)]
  })
  return { ...block, input: Object.fromEntries(capped), truncated: true }
}

/** Cuts each block to the protocol's limit. */
export const capMessage = (message: Message): Message => ({ ...message, blocks: message.blocks.map(capBlock) })
