import type { LinkState } from '../../main/protocol'
import { useMachine } from '../connection/context'

const LABELS: Record<LinkState['state'], string> = {
  unconfigured: 'Local only',
  off: 'Disconnected',
  connecting: 'Connecting',
  connected: 'Connected',
  offline: 'Backend offline',
  refused: 'Token refused',
}

/** The machine's link to its backend. */
export function LinkStatus() {
  const { state, reason } = useMachine((machine) => machine.link)
  return (
    <span className="link-status row muted small" data-state={state} title={reason}>
      {LABELS[state]}
    </span>
  )
}
