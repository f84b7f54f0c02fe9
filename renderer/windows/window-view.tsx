import './window-view.css'
import { MessageSquare } from 'lucide-react'
import { useEffect } from 'react'
import type { WindowInfo } from '../../main/protocol'
import { Conversation } from '../chat/conversation'
import { LiveTurn, useOutgoing } from '../chat/live-turn'
import { Composer } from '../composer/composer'
import { useMachine } from '../connection/context'
import PromptCard from '../prompts/prompt-card'
import { PageHeader } from '../shell/page'
import type { Pane } from '../shell/routes'
import { desktop } from '../support/desktop'
import { useIsPhone } from '../support/environment'
import { baseName, withTilde } from '../support/format'
import { WindowKeys } from '../terminal/key-row'
import { Callout, Empty } from '../ui/feedback'
import { ClosedWindow } from './closed-window'
import { PaneTabs, SidePane } from './panes'
import { StatusIcon, troubleOf } from './status'
import { ReviveButton, WindowMenu } from './window-controls'

function WindowChat({ window }: { window: WindowInfo }) {
  const { windowId, sessionId, cwd, prompt, status } = window
  const isPhone = useIsPhone()
  const isOnline = useMachine((state) => state.isMachineOnline)
  const trouble = troubleOf(window)
  const empty = useOutgoing(windowId).length === 0 && !prompt && (
    <Empty icon={MessageSquare} title={`Claude in ${baseName(cwd)}`}>
      Ask a question or describe a change. Paste or drop images and files.
    </Empty>
  )
  return (
    <Conversation
      sessionId={sessionId}
      cwd={cwd}
      windowId={windowId}
      empty={empty}
      footer={<LiveTurn window={window} />}
    >
      {prompt && <PromptCard key={prompt.promptId} prompt={prompt} cwd={cwd} windowId={windowId} />}
      {status === 'stopped' ? (
        <Callout actions={<ReviveButton windowId={windowId} />}>
          {trouble ?? 'Claude is not running. Revive it to go on where it left off.'}
        </Callout>
      ) : (
        // Once the turn has ended, its error is the last message.
        status !== 'idle' && trouble && <Callout tone="attention">{trouble}</Callout>
      )}
      <Composer window={window} />
      {/* With a prompt open, a stray Enter would answer it. */}
      {isPhone && isOnline && !prompt && status !== 'stopped' && <WindowKeys windowId={windowId} />}
    </Conversation>
  )
}

interface WindowViewProps {
  windowId: string
  pane?: Pane
  file?: string
}

export default function WindowView({ windowId, pane, file }: WindowViewProps) {
  const window = useMachine((state) => state.windows.find((window) => window.windowId === windowId))
  const home = useMachine((state) => state.device.home)
  const isPhone = useIsPhone()
  useEffect(() => {
    void desktop?.setWatchedWindow(windowId)
    return () => void desktop?.setWatchedWindow(null)
  }, [windowId])

  if (!window) return <ClosedWindow windowId={windowId} />
  const tabs = <PaneTabs window={window} pane={pane} />
  return (
    <>
      <PageHeader
        title={window.name}
        icon={<StatusIcon status={window.status} />}
        subtitle={withTilde(window.cwd, home)}
      >
        {!isPhone && tabs}
        <WindowMenu window={window} />
      </PageHeader>
      {isPhone && tabs}
      <div className="window-body">
        {!(isPhone && pane) && <WindowChat window={window} />}
        {pane && <SidePane window={window} pane={pane} file={file} />}
      </div>
    </>
  )
}
