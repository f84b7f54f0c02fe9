import { Ellipsis, Pencil, Play, Trash2 } from 'lucide-react'
import { useLocation } from 'wouter'
import type { SessionSummary } from '../../main/protocol'
import { useConnection } from '../connection/context'
import { routes } from '../shell/routes'
import { ask } from '../ui/ask'
import { IconButton } from '../ui/button'
import { Menu } from '../ui/menu'
import { useAction } from '../ui/use-action'

/** For a session that is in a window already, it goes to that window. */
export function useResume() {
  const connection = useConnection()
  const [, navigate] = useLocation()
  return useAction(async ({ id, cwd }: Pick<SessionSummary, 'id' | 'cwd'>) => {
    const { windowId } = await connection.call('create_window', { cwd, resumeSessionId: id })
    navigate(routes.window(windowId))
  })
}

interface SessionMenuProps {
  session: SessionSummary
  onRenamed(): void
  onDeleted(): void
}

export function SessionMenu({ session, onRenamed, onDeleted }: SessionMenuProps) {
  const { id: sessionId, title } = session
  const connection = useConnection()
  const resume = useResume()
  const rename = () =>
    ask({
      title: 'Rename session',
      field: { label: 'Title', initial: title },
      confirmLabel: 'Rename',
      onConfirm: (title) => connection.call('rename_session', { sessionId, title }).then(onRenamed),
    })
  const remove = () =>
    ask({
      title: 'Delete this session?',
      body: `The transcript of “${title}” is removed from the machine. This cannot be undone.`,
      confirmLabel: 'Delete',
      isDestructive: true,
      onConfirm: () => connection.call('delete_session', { sessionId }).then(onDeleted),
    })
  const items = [
    { label: 'Resume', icon: Play, onSelect: () => resume.run(session) },
    { label: 'Rename', icon: Pencil, onSelect: rename },
    { label: 'Delete', icon: Trash2, isDestructive: true, onSelect: remove },
  ]
  return (
    <Menu items={items}>
      <IconButton icon={Ellipsis} label={`Actions for ${title}`} isBusy={resume.isBusy} />
    </Menu>
  )
}
