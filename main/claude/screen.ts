import { stripVTControlCharacters } from 'node:util'

/** Reads the TUI by its layout. Its wording changes with every release, so little rests on words. */
export interface Screen {
  lines: string[]
  /** The prompt box, where it has the keyboard. */
  input?: InputBox
  dialog?: Dialog
  /** The lines under the prompt box. */
  footer: string[]
}

export interface InputBox {
  /** As wrapped and scrolled on screen; without the placeholder. */
  text: string
  isEmpty: boolean
  /** Its last rows lie below the pane's edge. */
  isCutOff: boolean
  /** The row of the rule above it. */
  top: number
  cursor: string
  /** The CLI keeps one stashed draft; a second would overwrite it. */
  hasStash: boolean
}

export interface Dialog {
  title: string
  text: string
  options: string[]
  selected?: number
  /** Stays the same while only the selection moves. */
  signature: string
}

const RULE = /^[─▔━]{3,}(?:.*[─▔━])?$/
const POINTER = /^(\s*)[❯›>]\s(?=\s*\S)/
const NUMBERED = /^[\s❯›>↑↓]*(\d+)\.\s+(.+)$/
const KEY_HINT = /\b(esc|enter) to \w+|\bpress enter\b/i
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape sequence for dim text
const DIM = /\x1b\[(?:\d;)?2m/

/** Columns that a dialog leaves free at its right edge, at most. */
const DIALOG_MARGIN = 8

const isDialogHint = (line: string) => KEY_HINT.test(line) && !line.includes('to interrupt')
const indentOf = (line: string) => line.search(/\S/)

/** The rows of the rules around the cursor. Where a text is taller than the pane, one of them is off the screen. */
function findBox(lines: string[], cursorRow: number): { top: number; bottom: number } | undefined {
  const last = lines.findLastIndex((line) => RULE.test(line))
  const isWrapped = (rows: string[]) => rows.length > 0 && rows.every((row) => /^( {2}|$)/.test(row))
  if (cursorRow > last) {
    const isCutOff = /↑ \d+ more/.test(lines[last] ?? '') && isWrapped(lines.slice(last + 1))
    return isCutOff ? { top: last, bottom: lines.length } : undefined
  }
  const top = lines.slice(0, last).findLastIndex((line) => RULE.test(line))
  const rows = lines.slice(top + 1, last)
  const isBox =
    top >= 0
      ? cursorRow > top && cursorRow < last && /^([❯>!]( |$)| {2}|$)/.test(rows[0] ?? 'x')
      : cursorRow === last - 1 &&
        lines[last]?.startsWith('─') &&
        isWrapped(rows) &&
        !lines.slice(last).some(isDialogHint)
  return isBox ? { top, bottom: last } : undefined
}

function findInput(styled: string[], lines: string[], cursor: { x: number; y: number }) {
  const box = findBox(lines, cursor.y)
  if (!box) return undefined
  const { top, bottom } = box
  const rows = lines.slice(top + 1, bottom)
  const marker = rows[0]?.[0] ?? ''
  const hasPlaceholder = cursor.x === 2 && cursor.y === top + 1 && DIM.test(styled[top + 1] ?? '')
  // After a command's name and a space, the CLI hints at its arguments beyond the cursor.
  const hint = /^. \/[!-~]+ (?= \S)/.exec(rows[0] ?? '')?.[0]
  const shown = hint && hint.length === cursor.x && cursor.y === top + 1 ? [hint.trimEnd()] : rows
  const typed = hasPlaceholder ? '' : shown.map((row) => row.slice(2)).join('\n')
  const text = marker === '!' ? `!${typed}` : typed
  const input: InputBox = {
    text,
    isEmpty: text === '' && cursor.x <= 2,
    isCutOff: bottom === lines.length,
    top,
    cursor: `${cursor.x},${cursor.y}`,
    hasStash: /\bstashed\b/.test(lines[top - 1] ?? ''),
  }
  return { input, footer: lines.slice(bottom + 1) }
}

/** `rows` holds the line of each option; `pointer` is the selected one's. */
function findOptionRows(lines: string[], pointer: number): number[] {
  const line = lines[pointer] ?? ''
  const indent = line.length - line.replace(POINTER, '').trimStart().length
  const startsAtIndent = (row: number) =>
    row === pointer || indentOf((lines[row] ?? '').replace(/[↑↓]/, ' ')) === indent
  const rows = lines.map((_, row) => row).filter(startsAtIndent)
  if (NUMBERED.test(line)) {
    // Only the run of numbers around the pointer: a plan above it may have a list of its own.
    const numbered = rows.filter((row) => NUMBERED.test(lines[row] ?? ''))
    const offset = (row: number) => Number(NUMBERED.exec(lines[row] ?? '')?.[1]) - numbered.indexOf(row)
    return numbered.filter((row) => offset(row) === offset(pointer))
  }
  const paragraphStarts = rows.filter((row) => !rows.includes(row - 1))
  // Either one option a line, or one a paragraph, with a description under it.
  if (paragraphStarts.length > 1 && paragraphStarts.includes(pointer)) return paragraphStarts
  return rows.filter((row, position) => row - position === pointer - rows.indexOf(pointer))
}

/** An option with the lines that it wraps onto: they may be part of what it grants. */
function unwrapped(lines: string[], row: number, width: number): string {
  const [line = '', next = ''] = lines.slice(row, row + 2)
  const [word = ''] = next.trim().split(' ')
  const wraps = indentOf(next) > 4 && !NUMBERED.test(next) && line.length + word.length >= width - DIALOG_MARGIN
  return wraps ? `${line} ${unwrapped(lines, row + 1, width).trim()}` : line
}

function findDialog(all: string[], cursorRow: number): Dialog | undefined {
  const pointerRow = POINTER.test(all[cursorRow] ?? '') && indentOf(all[cursorRow] ?? '') > 0 ? cursorRow : -1
  const anchor = pointerRow >= 0 ? pointerRow : all.length
  const rule = all.slice(0, anchor).findLastIndex((line) => RULE.test(line))
  const lines = all.slice(rule + 1)
  const found = pointerRow >= 0 ? pointerRow - rule - 1 : lines.findLastIndex((line) => /^\s+❯\s+\S/.test(line))
  const hasHint = lines.filter(Boolean).slice(-3).some(isDialogHint)
  const text = lines.join('\n').replace(/^\n+|\n+$/g, '')
  if (!text || (found < 0 && !hasHint && (rule < 0 || !all[rule]?.startsWith('▔')))) return undefined

  const title =
    lines
      .find((line) => /[\p{L}\p{N}]/u.test(line))
      ?.trim()
      .replace(/\s+/g, ' ') ?? ''
  if (found < 0) return { title, text, options: [], signature: title }
  const rows = findOptionRows(lines, found)
  const label = (row: number) => {
    const line = unwrapped(lines, row, all[rule]?.length ?? Number.POSITIVE_INFINITY)
    return (NUMBERED.exec(line)?.[2] ?? line.replace(/^[\s❯›>↑↓]+/, '')).replace(/\s{2,}/g, ' · ')
  }
  const options = rows.map(label)
  const signature = [...lines.slice(0, rows[0]), ...options].join('').replace(/[\s╌─]/g, '')
  return { title, text, options, selected: rows.indexOf(found), signature }
}

export const plainLines = (styled: string[]): string[] =>
  styled.map((line) => stripVTControlCharacters(line).replaceAll('\u00a0', ' ').trimEnd())

export function readScreen(styled: string[], cursor: { x: number; y: number }): Screen {
  const lines = plainLines(styled)
  const box = findInput(styled, lines, cursor)
  return box ? { lines, ...box } : { lines, footer: [], dialog: findDialog(lines, cursor.y) }
}

export const looksBusy = ({ footer }: Screen): boolean => footer.some((line) => line.includes('esc to interrupt'))

/** The prompt box then speaks to the subagent that is in view. */
export const showsSubagent = ({ footer }: Screen): boolean => footer.some((line) => /^[❯\s]*◯ main$/.test(line))

const aboveInput = ({ lines, input }: Screen): string[] =>
  input ? lines.slice(0, Math.max(0, input.top)).filter(Boolean) : []

/** The CLI keeps a dialog out of sight while the prompt box holds a draft. */
export const dialogBehindDraft = (screen: Screen): boolean =>
  aboveInput(screen)
    .slice(-3)
    .some((line) => /clear your message to answer/i.test(line))

/** The line that shows while a failed request is tried again. */
export const retryNotice = (screen: Screen): string | undefined =>
  aboveInput(screen)
    .slice(-5)
    .map((line) => /^\S (.+ · retrying)\b/i.exec(line)?.[1])
    .find(Boolean)

/** What a command printed under its own echo. */
export function outputAfter(screen: Screen, command: string): string {
  const lines = screen.lines.slice(0, screen.input?.top)
  const echo = lines.findLastIndex((line) => /^[❯>!] /.test(line) && command.includes(line.slice(2).trim()))
  // The row above the box is for right-aligned hints.
  const printed = lines.slice(echo + 1).filter((line, row, all) => row < all.length - 1 || indentOf(line) < 10)
  return printed.join('\n').replace('⎿', ' ').trim()
}
