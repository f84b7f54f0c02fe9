import { ArrowDown } from 'lucide-react'
import { type MouseEvent, type ReactNode, type UIEvent, useEffect, useRef, useState } from 'react'
import { type Components, Virtuoso } from 'react-virtuoso'
import { useConnection } from '../connection/context'
import { Button } from '../ui/button'
import { MessageRow } from './message-row'
import type { Row } from './rows'
import type { Transcript } from './transcript'

/** Virtuoso counts prepended rows down from here. */
const FIRST_INDEX = 100_000_000
/** This near the end, the list follows what is added. */
const FOLLOW_PX = 32
/** A scroll this soon after a wheel, a touch or a key is the reader's. Others come of rows changing size. */
const INPUT_MS = 700

const components: Components<Row, { footer: ReactNode }> = {
  Header: () => <div className="chat-start" />,
  Footer: ({ context }) => <div className="chat-column chat-end">{context.footer}</div>,
}

interface ListProps {
  transcript: Transcript
  rows: Row[]
  rowsAbove: number
  hasLater: boolean
  hitId?: string
  footer: ReactNode
}

export function MessageList({ transcript, rows, rowsAbove, hasLater, hitId, footer }: ListProps) {
  const { outbox } = useConnection()
  const [hitIndex] = useState(() => rows.findIndex((row) => row.message.id === hitId))
  const scroller = useRef<HTMLElement | null>(null)
  const position = useRef({ isFollowing: hitIndex < 0, top: 0, inputAt: 0 })
  const [isAway, setAway] = useState(false)

  function follow() {
    if (position.current.isFollowing && !hasLater) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }

  function onScroll({ currentTarget }: UIEvent<HTMLElement>) {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget
    const below = scrollHeight - scrollTop - clientHeight
    const isByReader = Date.now() - position.current.inputAt < INPUT_MS || currentTarget.matches(':active')
    if (isByReader && scrollTop < position.current.top && below > 1) position.current.isFollowing = false
    else if (below < FOLLOW_PX) position.current.isFollowing = !hasLater
    position.current.top = scrollTop
    setAway(!position.current.isFollowing && below > clientHeight / 2)
  }

  function noteInput() {
    position.current.inputAt = Date.now()
  }

  function onResize() {
    follow()
    // Virtuoso reports a height before it has laid it out.
    requestAnimationFrame(follow)
  }

  /** What is unfolded is there to be read, not to be scrolled past. */
  function stopForFold({ target }: MouseEvent) {
    if ((target as Element).closest('[aria-expanded="false"]')) position.current.isFollowing = false
  }

  function showLatest() {
    position.current.isFollowing = true
    if (hasLater) transcript.showLatest()
    else follow()
  }

  useEffect(() => outbox.store.subscribe((now, before) => now.messages.length > before.messages.length && showLatest()))
  useEffect(() => {
    const observer = new ResizeObserver(follow)
    if (scroller.current) observer.observe(scroller.current)
    return () => observer.disconnect()
  })

  return (
    <div className="message-list">
      <Virtuoso
        role="log"
        aria-label="Conversation"
        aria-live="off"
        data={rows}
        context={{ footer }}
        components={components}
        computeItemKey={(_, row) => row.key}
        itemContent={(_, row) => <MessageRow row={row} isHit={row.message.id === hitId} />}
        firstItemIndex={FIRST_INDEX - rowsAbove}
        initialTopMostItemIndex={hitIndex < 0 ? { index: 'LAST', align: 'end' } : { index: hitIndex, align: 'center' }}
        defaultItemHeight={48}
        increaseViewportBy={500}
        skipAnimationFrameInResizeObserver
        scrollerRef={(element) => {
          scroller.current = element as HTMLElement | null
        }}
        totalListHeightChanged={onResize}
        startReached={() => transcript.loadEarlier()}
        endReached={() => transcript.loadLater()}
        onScroll={onScroll}
        onWheel={noteInput}
        onTouchMove={noteInput}
        onPointerDown={noteInput}
        onKeyDown={noteInput}
        onClickCapture={stopForFold}
      />
      {(isAway || hasLater) && (
        <Button className="to-latest" icon={ArrowDown} onClick={showLatest}>
          Latest
        </Button>
      )}
    </div>
  )
}
