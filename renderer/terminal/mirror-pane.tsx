import { Maximize2, Minimize2, ZoomIn, ZoomOut } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { useIsPhone } from '../support/environment'
import { useSize } from '../support/use-size'
import { Button } from '../ui/button'
import { Callout } from '../ui/feedback'
import { WindowKeys } from './key-row'
import { FONT_FAMILY, FONT_SIZE } from './stream'
import { useMirror } from './use-mirror'

const OPTIONS = { scrollback: 2000 }
const LARGEST_FONT_SIZE = 15
/** Where fitting would take a smaller font, the pane scrolls instead, unless the user asks for it to fit. */
const READABLE_FONT_SIZE = 9
/** A row's height in ems, a little over what monospaced fonts have. */
const ROW_HEIGHT = 1.25

function measureColumnWidth(): number {
  const canvas = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D
  canvas.font = `100px ${FONT_FAMILY}`
  return canvas.measureText('W').width / 100
}
const COLUMN_WIDTH = measureColumnWidth()

/** The live pane, which takes keys and the mouse. The font fits the pane, never the pane the page. */
export default function MirrorPane({ windowId }: { windowId: string }) {
  const isPhone = useIsPhone()
  const frame = useRef<HTMLDivElement>(null)
  const host = useRef<HTMLDivElement>(null)
  const { terminal, size, failure } = useMirror(host, windowId, OPTIONS)
  const [room, drawn] = [useSize(frame), useSize(host)]
  const [wantsFit, setFitted] = useState<boolean>()
  const [isWide, setWide] = useState(false)

  const fitting =
    size && room?.width ? Math.min(room.width / size.cols / COLUMN_WIDTH, room.height / size.rows / ROW_HEIGHT) : 0
  const isFitted = fitting > 0 && (wantsFit ?? fitting >= READABLE_FONT_SIZE)
  const fontSize = isFitted ? Math.min(LARGEST_FONT_SIZE, Math.floor(fitting * 10) / 10) : FONT_SIZE
  useEffect(() => {
    if (terminal) terminal.options.fontSize = fontSize
  }, [terminal, fontSize])

  // Claude's input is at the bottom, so that is what stays in view.
  useEffect(() => {
    if (room && drawn) frame.current?.scrollTo({ top: drawn.height })
  }, [room, drawn])

  return (
    <>
      {failure && <Callout tone="attention">{failure}</Callout>}
      <div ref={frame} className="terminal-frame" data-wide={isWide || undefined}>
        <div ref={host} className="mirror" />
      </div>
      <div className="pane-bar row muted small">
        <span className="grow truncate">
          {size && `${size.cols}×${size.rows} · `}
          {isPhone ? 'Tap to type' : 'Click to type, F6 to leave'}
        </span>
        <Button
          className="compact"
          variant="ghost"
          icon={isFitted ? ZoomIn : ZoomOut}
          onClick={() => setFitted(!isFitted)}
        >
          {isFitted ? 'Actual size' : 'Fit'}
        </Button>
        {!isPhone && (
          <Button
            className="compact"
            variant="ghost"
            icon={isWide ? Minimize2 : Maximize2}
            onClick={() => setWide(!isWide)}
          >
            {isWide ? 'Show chat' : 'Expand'}
          </Button>
        )}
      </div>
      {isPhone && <WindowKeys windowId={windowId} />}
    </>
  )
}
