import type { StatusLine } from '../../main/protocol'

const LIMITS = [
  { label: 'Session', percent: 'sessionPercent', resetsAt: 'sessionResetsAt' },
  { label: 'Week', percent: 'weekPercent', resetsAt: 'weekResetsAt' },
] as const

/**
 * Each window reports the account's usage as of its own last reply, so the newest figure is the highest of the latest
 * period. `resetsAt` is 0 where it is unknown.
 */
export const planUsage = (lines: StatusLine[], now = Date.now()) =>
  LIMITS.flatMap((limit) =>
    lines
      .map((line) => ({ label: limit.label, percent: line[limit.percent] ?? -1, resetsAt: line[limit.resetsAt] ?? 0 }))
      .filter(({ percent, resetsAt }) => percent >= 0 && (resetsAt === 0 || resetsAt > now))
      .sort((a, b) => b.resetsAt - a.resetsAt || b.percent - a.percent)
      .slice(0, 1),
  )
