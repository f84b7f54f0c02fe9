import { CirclePause, FolderTree, GitCompare, type LucideIcon, Monitor, SquareTerminal } from 'lucide-react'
import { lazy } from 'react'
import { Link } from 'wouter'
import type { WindowInfo } from '../../main/protocol'
import { PANES, type Pane, routes } from '../shell/routes'
import { useIsPhone } from '../support/environment'
import { Empty } from '../ui/feedback'
import { ReviveButton } from './window-controls'

const MirrorPane = lazy(() => import('../terminal/mirror-pane'))
const ShellPane = lazy(() => import('../terminal/shell-pane'))
const FilesPane = lazy(() => import('../files/files-pane'))
const ChangesPane = lazy(() => import('../files/changes-pane'))

const TABS: Record<Pane, { label: string; Icon: LucideIcon }> = {
  terminal: { label: 'Terminal', Icon: Monitor },
  files: { label: 'Files', Icon: FolderTree },
  changes: { label: 'Changes', Icon: GitCompare },
  shell: { label: 'Shell', Icon: SquareTerminal },
}

interface PaneProps {
  window: WindowInfo
  pane?: Pane
  file?: string
}

/** On a phone each tab is the whole view. With more room, a tab opens and closes its pane beside the chat. */
export function PaneTabs({ window: { windowId, prompt }, pane }: PaneProps) {
  const isPhone = useIsPhone()
  return (
    <nav className="pane-tabs" aria-label="Panes">
      {isPhone && (
        <Link href={routes.window(windowId)} className={prompt && pane && 'has-dot'} aria-current={!pane || undefined}>
          Chat
        </Link>
      )}
      {PANES.map((name) => {
        const { label, Icon } = TABS[name]
        const href = routes.window(windowId, name === pane && !isPhone ? undefined : name)
        return (
          <Link key={name} href={href} aria-current={name === pane || undefined}>
            <Icon /> {label}
          </Link>
        )
      })}
    </nav>
  )
}

function PaneContent({ window: { windowId, cwd, status }, pane, file }: PaneProps) {
  if (pane === 'shell') return <ShellPane windowId={windowId} cwd={cwd} />
  if (pane !== 'terminal') {
    const View = pane === 'files' ? FilesPane : ChangesPane
    return <View cwd={cwd} path={file} revision={status} routeTo={(path) => routes.window(windowId, pane, path)} />
  }
  if (status !== 'stopped') return <MirrorPane windowId={windowId} />
  return <Empty icon={CirclePause} title="Claude is not running" actions={<ReviveButton windowId={windowId} />} />
}

export function SidePane(props: PaneProps & { pane: Pane }) {
  return (
    <section className="side-pane" aria-label={TABS[props.pane].label}>
      <PaneContent {...props} />
    </section>
  )
}
