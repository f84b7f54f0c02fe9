import { useMachine } from '../connection/context'
import { formatClock } from '../support/format'
import { Meter } from '../windows/status'
import { planUsage } from './plan-usage'

/** Plan usage. An API key has none. */
export function Usage() {
  const lines = useMachine((state) => state.windows).flatMap(({ statusLine }) => statusLine ?? [])
  const limits = planUsage(lines)
  if (limits.length === 0) return null
  return (
    <div className="usage small">
      {limits.map(({ label, percent, resetsAt }) => (
        <div key={label}>
          <div className="row">
            <span className="grow">
              {label} {Math.round(percent)}%
            </span>
            {resetsAt > 0 && <span className="muted">resets {formatClock(resetsAt)}</span>}
          </div>
          <Meter percent={percent} label={`${label} usage`} />
        </div>
      ))}
    </div>
  )
}
