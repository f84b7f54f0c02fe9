import { useRef } from 'react'
import { useSize } from '../support/use-size'
import { useMirror } from './use-mirror'

const OPTIONS = { disableStdin: true, scrollback: 0 }

/** A window's pane, scaled to its box. It takes no input. */
export default function Thumbnail({ windowId }: { windowId: string }) {
  const frame = useRef<HTMLDivElement>(null)
  const host = useRef<HTMLDivElement>(null)
  useMirror(host, windowId, OPTIONS)
  const [outer, inner] = [useSize(frame), useSize(host)]
  const scale = outer && inner?.width ? Math.min(outer.width / inner.width, outer.height / inner.height) : 0
  return (
    <div ref={frame} className="thumbnail" inert>
      <div ref={host} style={{ scale: String(scale) }} />
    </div>
  )
}
