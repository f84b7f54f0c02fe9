import './status.css'
import { CircleDashed, CirclePause, CircleSmall, LoaderCircle, MessageCircleQuestion } from 'lucide-react'
import type { PermissionMode, WindowInfo, WindowStatus } from '../../main/protocol'
import type { Choice } from '../ui/fields'

const LOOKS = {
  starting: { label: 'Starting', Icon: CircleDashed },
  idle: { label: 'Idle', Icon: CircleSmall },
  thinking: { label: 'Thinking', Icon: LoaderCircle },
  tool_use: { label: 'Working', Icon: LoaderCircle },
  waiting: { label: 'Needs you', Icon: MessageCircleQuestion },
  stopped: { label: 'Stopped', Icon: CirclePause },
} satisfies Record<WindowStatus, unknown>

type Activity = Pick<WindowInfo, 'status' | 'detail'>

export const statusText = ({ status, detail }: Activity): string =>
  status === 'tool_use' && detail ? `Running ${detail}` : LOOKS[status].label

/** An API error or a usage limit. While a tool runs or asks, `detail` is only its name. */
export const troubleOf = ({ status, detail }: Activity): string | undefined =>
  status === 'tool_use' || status === 'waiting' ? undefined : detail

/** Each status has a shape of its own, not only a colour. */
export function StatusIcon({ status }: { status: WindowStatus }) {
  const { label, Icon } = LOOKS[status]
  return <Icon className="status-icon" data-status={status} role="img" aria-label={label} />
}

export function StatusLabel({ activity }: { activity: Activity }) {
  return (
    <span className="status-label small truncate" data-status={activity.status}>
      {statusText(activity)}
    </span>
  )
}

export function Meter({ percent, label }: { percent: number; label: string }) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: <meter> cannot be styled alike in every browser
    <span className="meter" role="meter" aria-label={label} aria-valuenow={percent} data-high={percent >= 80}>
      <span style={{ width: `${Math.min(100, percent)}%` }} />
    </span>
  )
}

export const MODELS: Choice[] = [
  { value: 'default', label: 'Default', hint: 'What your account recommends' },
  { value: 'opus', label: 'Opus', hint: 'For the hardest work' },
  { value: 'sonnet', label: 'Sonnet', hint: 'For everyday work' },
  { value: 'haiku', label: 'Haiku', hint: 'For quick answers' },
]

export const MODES: Choice<PermissionMode>[] = [
  { value: 'default', label: 'Ask first', hint: 'Asks before edits and commands' },
  { value: 'acceptEdits', label: 'Accept edits', hint: 'Edits files freely, asks before commands' },
  { value: 'plan', label: 'Plan', hint: 'Only reads, then proposes a plan' },
  { value: 'auto', label: 'Auto', hint: 'Claude decides what is safe to run' },
  { value: 'dontAsk', label: 'Never ask', hint: 'Denies whatever is not allowed already' },
  { value: 'bypassPermissions', label: 'Bypass permissions', hint: 'Runs everything without asking' },
]

export const modeOf = (name: string | null | undefined): Choice<PermissionMode> | undefined =>
  MODES.find(({ value }) => value === (name === 'manual' ? 'default' : name))
