import './content.css'
import { type ReactNode, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'

/** More lines than this scroll in a box of their own, which draws only those in view. */
const MAX_PLAIN_LINES = 150

interface LinesProps {
  count: number
  /** Names the region for a screen reader. */
  label: string
  /** Fills its pane and scrolls there. */
  fills?: boolean
  /** The line to open at, from 0. */
  startAt?: number
  children(index: number): ReactNode
}

/** The rows of a piece of code or a diff, of any length. Long lines wrap, so that nothing hides off to the side. */
export function Lines({ count, label, fills, startAt = 0, children }: LinesProps) {
  const [initialIndex] = useState(Math.min(count - 1, Math.max(0, startAt - 5)))
  if (!fills && count <= MAX_PLAIN_LINES) {
    return (
      <div className="lines mono">
        {Array.from({ length: count }, (_, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its number
          <div key={index}>{children(index)}</div>
        ))}
      </div>
    )
  }
  return (
    <Virtuoso
      className="lines mono"
      role="group"
      aria-label={label}
      style={fills ? { flex: 1 } : { height: 420 }}
      totalCount={count}
      defaultItemHeight={19}
      increaseViewportBy={200}
      initialTopMostItemIndex={Math.max(0, initialIndex)}
      itemContent={(index) => children(index)}
    />
  )
}
