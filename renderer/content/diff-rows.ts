import { parsePatch, type StructuredPatchHunk, structuredPatch } from 'diff'

export interface DiffRow {
  kind: 'added' | 'removed' | 'same' | 'gap'
  text: string
  number?: number
}

/** Past this, comparing gives up and shows the old text removed and the new text added. */
const COMPARE_MS = 40

const KINDS: Record<string, DiffRow['kind']> = { '+': 'added', '-': 'removed', ' ': 'same' }

function rowsOfHunks(hunks: StructuredPatchHunk[], isNumbered: boolean): DiffRow[] {
  return hunks.flatMap((hunk, index) => {
    let [oldNumber, newNumber] = [hunk.oldStart, hunk.newStart]
    const rows: DiffRow[] = index > 0 ? [{ kind: 'gap', text: '' }] : []
    for (const line of hunk.lines) {
      const kind = KINDS[line[0] ?? ' ']
      if (!kind) continue
      const number = kind === 'removed' ? oldNumber : newNumber
      if (kind !== 'added') oldNumber++
      if (kind !== 'removed') newNumber++
      rows.push({ kind, text: line.slice(1).replace(/\r$/, ''), ...(isNumbered && { number }) })
    }
    return rows
  })
}

const ended = (text: string) => (text === '' ? '' : `${text}\n`)

const whole = (kind: DiffRow['kind'], text: string): DiffRow[] =>
  text === ''
    ? []
    : text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((line) => ({ kind, text: line }))

/** An edit does not say where in its file it is, so these rows have no numbers. */
export function rowsOfEdit(before: string, after: string): DiffRow[] {
  const patch =
    before && after
      ? structuredPatch('', '', ended(before), ended(after), '', '', { context: 3, timeout: COMPARE_MS })
      : undefined
  return patch ? rowsOfHunks(patch.hunks, false) : [...whole('removed', before), ...whole('added', after)]
}

export function rowsOfPatch(patch: string): DiffRow[] {
  try {
    return parsePatch(patch).flatMap(({ hunks }) => rowsOfHunks(hunks, true))
  } catch {
    // A patch that was cut short, or a conflict's three-way form.
    return patch.split('\n').map((line) => {
      const kind = KINDS[line[0] ?? '']
      return kind ? { kind, text: line.slice(1) } : { kind: 'same', text: line }
    })
  }
}
