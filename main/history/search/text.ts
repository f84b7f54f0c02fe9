// SQLite splits text into words at everything but letters and digits, and ignores case and Latin accents.
// This file adds what it lacks, in the same way for what is indexed and for what is asked.
import { type TranscriptRecord, toMessage } from '../../claude/records'
import type { Block } from '../../protocol'

/** Of one message. */
const MAX_INDEXED_CHARACTERS = 1_000_000
/** A shorter word begins too many others to be of use as a prefix. */
const MIN_PREFIX_LENGTH = 3
const SNIPPET_LEAD = 60
const SNIPPET_LENGTH = 200

/** Thai to Myanmar, Khmer, kana, Han and Hangul: each character is indexed as a word, and a word asked as a phrase. */
const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{3ffff}]/gu
const ACCENTED = /[\u00c0-\u024f\u0370-\u03ffёЁ\u1e00-\u1eff]/g
const WORD = /[\p{L}\p{N}\p{M}]+/gu
const LETTER = /[\p{L}\p{N}]/u

/** Keeps every character in its place. */
const fold = (text: string) => text.replace(ACCENTED, (letter) => letter.normalize('NFD').charAt(0))

export const indexable = (text: string): string => fold(text).replace(UNSPACED, ' $& ')

function valuesOf(input: object): string[] {
  const values: unknown[] = [input]
  for (const value of values)
    if (value && typeof value === 'object') for (const inner of Object.values(value)) values.push(inner)
  return values.filter((value) => typeof value === 'string')
}

function partsOf(block: Block): string[] {
  if (block.type === 'tool_use') return [block.name, ...valuesOf(block.input)]
  return block.type === 'text' ? [block.text] : []
}

/** Prompts, commands, replies and tool calls. Not thinking, output, or the summary that repeats them. */
export function searchableText(record: TranscriptRecord): string {
  const message = toMessage(record)
  if (!message || (message.kind && message.kind !== 'command')) return ''
  return message.blocks.flatMap(partsOf).join('\n').slice(0, MAX_INDEXED_CHARACTERS).normalize()
}

export interface Query {
  /** FTS5 expressions: whole words, then the starts of words too. */
  expressions: string[]
  /** Finds a term in folded text. */
  pattern: RegExp
}

/** Every word must occur; words in quotes must follow each other. Nothing else has a meaning. */
export function parseQuery(typed: string): Query {
  const terms = [...typed.normalize().matchAll(/["“«]([^"”»]*)["”»]|\S+/g)].flatMap(([whole, quoted]) => {
    const text = indexable(quoted ?? whole).replace(/["\p{Cc}]/gu, ' ')
    const words = text.match(WORD)
    return words ? { text, words, isPrefix: !quoted && (words.at(-1) ?? '').length >= MIN_PREFIX_LENGTH } : []
  })
  const exact = terms.map(({ text }) => `"${text}"`).join(' ')
  const prefixed = terms.map(({ text, isPrefix }) => `"${text}"${isPrefix ? '*' : ''}`).join(' ')
  return {
    expressions: [...new Set([exact, prefixed])].filter(Boolean),
    // No Unicode classes in here: compiling one takes longer than the search.
    pattern: new RegExp(terms.map(({ words }) => words.join('.{0,8}?')).join('|'), 'gis'),
  }
}

/** Where a term stands as a whole word, or else where one first occurs. */
function positionOf(pattern: RegExp, text: string): number {
  let first: number | undefined
  for (const { index, 0: term } of text.matchAll(pattern)) {
    if (!LETTER.test(text.charAt(index - 1) + text.charAt(index + term.length))) return index
    first ??= index
  }
  return first ?? 0
}

export function snippetOf(text: string, { pattern }: Query): string {
  const at = positionOf(pattern, fold(text))
  const start = Math.max(0, at - SNIPPET_LEAD)
  const end = start + SNIPPET_LENGTH
  const part = text
    .slice(start, end)
    .replace(/\s\s+|[^\S ]/g, ' ')
    .replace(/^\p{Cs}|\p{Cs}$/gu, '')
    .trim()
  return `${start > 0 ? '…' : ''}${part}${end < text.length ? '…' : ''}`
}
