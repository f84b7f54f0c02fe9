import { useMemo } from 'react'
import { CopyButton } from '../ui/button'
import { Line, useTokens } from './highlight'
import { Lines } from './lines'

interface CodeProps {
  code: string
  language?: string
}

function useLines(code: string, language: string | undefined) {
  const lines = useMemo(() => code.replace(/\r?\n$/, '').split(/\r?\n/), [code])
  const tokens = useTokens(code, language)
  return { count: lines.length, draw: (index: number) => <Line text={lines[index] ?? ''} tokens={tokens?.[index]} /> }
}

export function CodeBlock({ code, language }: CodeProps) {
  const { count, draw } = useLines(code, language)
  return (
    <div className="code-block">
      <Lines count={count} label="Code">
        {(index) => <div className="line">{draw(index)}</div>}
      </Lines>
      <CopyButton text={code} />
    </div>
  )
}

/** A whole file, with line numbers. `markedLine` counts from 1. */
export function CodeFile({ code, language, markedLine }: CodeProps & { markedLine?: number }) {
  const { count, draw } = useLines(code, language)
  return (
    <Lines count={count} label="File contents" fills startAt={markedLine}>
      {(index) => (
        <div className="line numbered" data-number={index + 1} data-marked={index + 1 === markedLine || undefined}>
          {draw(index)}
        </div>
      )}
    </Lines>
  )
}
