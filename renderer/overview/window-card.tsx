import { lazy, memo, Suspense, useEffect, useRef, useState } from 'react'
import { Link } from 'wouter'
import type { WindowInfo } from '../../main/protocol'
import { useMachine } from '../connection/context'
import { routes } from '../shell/routes'
import { withTilde } from '../support/format'
import { Callout } from '../ui/feedback'
import { StatusIcon, StatusLabel, troubleOf } from '../windows/status'
import { ReviveButton, Spending, WindowMenu } from '../windows/window-controls'

const Thumbnail = lazy(() => import('../terminal/thumbnail'))

/** Streams only while it is in view. */
function Preview({ windowId }: { windowId: string }) {
  const box = useRef<HTMLDivElement>(null)
  const [isInView, setInView] = useState(false)
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false))
    observer.observe(box.current as HTMLElement)
    return () => observer.disconnect()
  }, [])
  return (
    <div ref={box} className="window-preview">
      <Suspense>{isInView && <Thumbnail windowId={windowId} />}</Suspense>
    </div>
  )
}

export const WindowCard = memo(({ window }: { window: WindowInfo }) => {
  const { windowId, name, cwd, status, statusLine } = window
  const home = useMachine((state) => state.device.home)
  const isOnline = useMachine((state) => state.isMachineOnline)
  const trouble = troubleOf(window)
  return (
    <article className="window-card card" aria-label={name}>
      <header className="row">
        <StatusIcon status={status} />
        <h3 className="truncate">
          <Link href={routes.window(windowId)}>{name}</Link>
        </h3>
        <span className="grow truncate muted small">{withTilde(cwd, home)}</span>
        <WindowMenu window={window} />
      </header>
      {status === 'stopped' ? (
        <div className="window-preview stopped">
          <p className="muted">Claude is not running. The conversation is kept.</p>
          <ReviveButton windowId={windowId} />
        </div>
      ) : (
        isOnline && <Preview windowId={windowId} />
      )}
      {trouble && <Callout tone="attention">{trouble}</Callout>}
      <footer className="row">
        <StatusLabel activity={window} />
        <span className="grow truncate muted small">{statusLine?.model}</span>
        <Spending window={window} />
      </footer>
    </article>
  )
})
