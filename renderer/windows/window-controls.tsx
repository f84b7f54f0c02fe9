import { Ellipsis, Play } from 'lucide-react'
import type { WindowInfo } from '../../main/protocol'
import { useConnection } from '../connection/context'
import { formatCost } from '../support/format'
import { Button, IconButton } from '../ui/button'
import { Menu } from '../ui/menu'
import { useAction } from '../ui/use-action'
import { Meter } from './status'
import { useWindowActions } from './use-window-actions'

export function WindowMenu({ window }: { window: WindowInfo }) {
  return (
    <Menu items={useWindowActions()(window)}>
      <IconButton icon={Ellipsis} label={`Actions for ${window.name}`} />
    </Menu>
  )
}

export function ReviveButton({ windowId }: { windowId: string }) {
  const connection = useConnection()
  const revive = useAction(() => connection.call('revive_window', { windowId }))
  return (
    <Button icon={Play} isBusy={revive.isBusy} onClick={revive.run}>
      Revive
    </Button>
  )
}

/** Context and cost, where they are known. */
export function Spending({ window: { statusLine } }: { window: WindowInfo }) {
  const { contextPercent = null, costUsd = null } = statusLine ?? {}
  return (
    <span className="spending row muted small">
      {contextPercent !== null && (
        <span className="row" title="Context used">
          <Meter percent={contextPercent} label="Context used" />
          {Math.round(contextPercent)}%
        </span>
      )}
      {!!costUsd && <span title="Cost at API prices">{formatCost(costUsd)}</span>}
    </span>
  )
}
