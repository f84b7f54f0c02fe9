import { AppWindow } from 'lucide-react'
import { Link, Redirect } from 'wouter'
import { PendingMessages, useOutgoing } from '../chat/live-turn'
import { useMachine } from '../connection/context'
import { PageHeader } from '../shell/page'
import { routes } from '../shell/routes'
import { Empty } from '../ui/feedback'
import { Screen } from '../ui/screen'

/** Explains an exit, and hands back the messages that never got through. */
export function ClosedWindow({ windowId }: { windowId: string }) {
  const closed = useMachine((state) => state.closed[windowId])
  const hasUnsent = useOutgoing(windowId).length > 0
  if (closed?.reason === 'killed' && !hasUnsent) return <Redirect to={routes.overview} replace />

  const { last, exitCode, screen } = closed ?? {}
  // A worktree may have been removed with its window.
  const project = last?.cwd.replace(/\/\.claude\/worktrees\/[^/]+$/, '')
  const actions = (
    <>
      <Link href={routes.newWindow(project)} className="button" data-variant="primary">
        New window
      </Link>
      <Link href={routes.history(project === last?.cwd ? project : undefined)} className="button">
        Resume a session
      </Link>
    </>
  )
  return (
    <>
      <PageHeader title={last?.name ?? 'Closed window'} />
      <div className="page narrow closed-window">
        <Empty
          icon={AppWindow}
          title={exitCode ? `Claude exited with code ${exitCode}` : 'This window has closed'}
          actions={actions}
        >
          Its conversation, if it had one, is in History.
        </Empty>
        {screen?.trim() && <Screen text={screen} />}
        <PendingMessages windowId={windowId} canRetry={false} />
      </div>
    </>
  )
}
