import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Block } from '../../main/protocol'
import { Button } from '../ui/button'
import { Callout } from '../ui/feedback'
import { useChat, useWholeBlock } from './chat-context'
import type { Located } from './rows'

interface FoldProps {
  rowKey: string
  summary: ReactNode
  /** Drawn only while it is open. */
  children(): ReactNode
}

export function Fold({ rowKey, summary, children }: FoldProps) {
  const { unfolded } = useChat()
  const [isOpen, setOpen] = useState(unfolded.has(rowKey))
  const toggle = () => {
    if (!unfolded.delete(rowKey)) unfolded.add(rowKey)
    setOpen(!isOpen)
  }
  return (
    <div className="fold">
      <button type="button" className="fold-summary row" aria-expanded={isOpen} onClick={toggle}>
        {summary}
        <ChevronRight className="chevron" />
      </button>
      {isOpen && <div className="fold-body stack">{children()}</div>}
    </div>
  )
}

/** Shows a block, with a button for the rest of one that was cut short. */
export function Whole<B extends Block>({ of, children }: { of: Located<B>; children(block: B): ReactNode }) {
  const [isWanted, setWanted] = useState(false)
  const { block, error, isLoading } = useWholeBlock(of, isWanted)
  return (
    <>
      {children(block)}
      {error && <Callout tone="danger">{error.message}</Callout>}
      {block.truncated && !error && (
        <Button className="compact show-all" isBusy={isLoading} onClick={() => setWanted(true)}>
          This is cut short. Show all
        </Button>
      )}
    </>
  )
}
