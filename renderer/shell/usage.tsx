import type { StatusLine } from '../../main/protocol'
import { useMachine } from '../connection/context'
import { formatClock } from '../support/format'
import { Meter } from '../windows/status'

const LIMITS = [
  { label: 'Session', percent: 'sessionPercent', resetsAt: 'sessionResetsAt' },
  { label: 'Week', percent: 'weekPercent', resetsAt: 'weekResetsAt' },
] as const

/** Each window reports the account's usage as of its own last reply. The latest period's highest figure is newest. */
function newest(lines: StatusLine[], limit: (typeof LIMITS)[number]) {
  return lines
    .map((line) => ({ label: limit.label, percent: line[limit.percent] ?? -1, resetsAt: line[limit.resetsAt] ?? 0 }))
    .filter(({ percent, resetsAt }) => percent >= 0 && (resetsAt === 0 || resetsAt > Date.now()))
    .sort((a, b) => b.resetsAt - a.resetsAt || b.percent - a.percent)
    .slice(0, 1)
}

/** Plan usage. An API key has none. */
export function Usage() {
  const lines = useMachine((state) => state.windows).flatMap(({ statusLine }) => statusLine ?? [])
  const limits = LIMITS.flatMap((limit) => newest(lines, limit))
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
