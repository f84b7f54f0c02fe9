import { useMemo } from 'react'
import { plural } from '../support/format'
import { CopyButton } from '../ui/button'
import { Line, useTokens } from './highlight'
import { Lines } from './lines'

/** A minified file is one line, which would take seconds to lay out. */
const MAX_FILE_LINE = 10_000

interface CodeProps {
  code: string
  language?: string
}

function useLines(code: string, language: string | undefined, maxLength = Number.POSITIVE_INFINITY) {
  const lines = useMemo(() => code.replace(/\r?\n$/, '').split(/\r?\n/), [code])
  const tokens = useTokens(code, language)
  function draw(index: number) {
    const text = lines[index] ?? ''
    if (text.length <= maxLength) return <Line text={text} tokens={tokens?.[index]} />
    return (
      <>
        {text.slice(0, maxLength)} <span className="badge">{plural(text.length - maxLength, 'more character')}</span>
      </>
    )
  }
  return { count: lines.length, draw }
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
  const { count, draw } = useLines(code, language, MAX_FILE_LINE)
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
