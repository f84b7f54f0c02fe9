import { useMemo } from 'react'
import type { DiffRow } from './diff-rows'
import { Line, languageOfPath, useTokens } from './highlight'
import { Lines } from './lines'

const TAGS = { added: 'ins', removed: 'del', same: 'div', gap: 'div' } as const

export function Diff({ rows, path, fills }: { rows: DiffRow[]; path: string; fills?: boolean }) {
  const code = useMemo(() => rows.map((row) => row.text).join('\n'), [rows])
  const tokens = useTokens(code, languageOfPath(path))
  return (
    <Lines count={rows.length} label={`Changes to ${path}`} fills={fills}>
      {(index) => {
        const { kind, text, number } = rows[index] as DiffRow
        const Tag = TAGS[kind]
        return (
          <Tag className={number ? 'line diff numbered' : 'line diff'} data-kind={kind} data-number={number}>
            <Line text={text} tokens={tokens?.[index]} />
          </Tag>
        )
      }}
    </Lines>
  )
}
