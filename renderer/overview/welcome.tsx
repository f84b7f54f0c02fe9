import { AppWindow } from 'lucide-react'
import { Link } from 'wouter'
import { useIsReachable } from '../connection/context'
import { Doctor } from '../settings/doctor'
import { routes } from '../shell/routes'
import { Empty } from '../ui/feedback'

/** The first run, and any other time without a window. */
export default function Welcome() {
  const actions = (
    <>
      <Link href={routes.newWindow()} className="button" data-variant="primary">
        Start Claude in a folder
      </Link>
      <Link href={routes.history()} className="button">
        Resume a session
      </Link>
    </>
  )
  return (
    <div className="welcome">
      <Empty icon={AppWindow} title="No windows yet" actions={actions}>
        A window is Claude Code running in tmux. It keeps working when you close this page, and you can drive it from
        here, a terminal or a phone.
      </Empty>
      {useIsReachable() && <Doctor />}
    </div>
  )
}
