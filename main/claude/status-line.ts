import { basename } from 'node:path'
import { z } from 'zod'
import type { StatusLine } from '../protocol'

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined)
const usage = maybe(
  z.object({ used_percentage: maybe(z.number()), resets_at: maybe(z.union([z.number(), z.string()])) }),
)

const statusJson = z.object({
  model: maybe(z.object({ display_name: z.string() })),
  workspace: maybe(z.object({ project_dir: z.string() })),
  context_window: maybe(z.object({ used_percentage: z.number() })),
  cost: maybe(z.object({ total_cost_usd: z.number() })),
  rate_limits: maybe(z.object({ five_hour: usage, seven_day: usage })),
})

export const UNKNOWN_STATUS_LINE: StatusLine = {
  project: null,
  model: null,
  contextPercent: null,
  sessionPercent: null,
  weekPercent: null,
  sessionResetsAt: null,
  weekResetsAt: null,
  permissionMode: null,
  costUsd: null,
}

const epochMs = (time?: number | string) =>
  typeof time === 'number' ? time * 1000 : Date.parse(time ?? '') || undefined

const known = (fields: Partial<StatusLine>): Partial<StatusLine> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))

/** From the JSON that the CLI gives a status line command. */
export function fromStatusJson(json: unknown): Partial<StatusLine> {
  const { model, workspace, context_window, cost, rate_limits } = statusJson.catch({}).parse(json)
  return known({
    project: workspace && basename(workspace.project_dir),
    model: model?.display_name,
    contextPercent: context_window?.used_percentage,
    sessionPercent: rate_limits?.five_hour?.used_percentage,
    weekPercent: rate_limits?.seven_day?.used_percentage,
    sessionResetsAt: epochMs(rate_limits?.five_hour?.resets_at),
    weekResetsAt: epochMs(rate_limits?.seven_day?.resets_at),
    costUsd: cost?.total_cost_usd,
  })
}

const MODE_LABELS = Object.entries({
  'bypass permissions on': 'bypassPermissions',
  'accept edits on': 'acceptEdits',
  'plan mode on': 'plan',
  'auto mode on': 'auto',
  "don't ask on": 'dontAsk',
  'manual mode on': 'default',
})

/** From the lines under the prompt box: the CLI's mode, and the status line that claude-cli-proxy's users have. */
export function fromFooter(footer: string[]): Partial<StatusLine> {
  const text = footer.join('\n')
  const percent = (label: string) => {
    const found = new RegExp(`\\b${label}:\\s*(\\d+(?:\\.\\d+)?)%`, 'i').exec(text)
    return found ? Number(found[1]) : undefined
  }
  const before = (label: string) => new RegExp(`^([^│|\\n]+)[│|]\\s*${label}:`, 'im').exec(text)?.[1]?.trim()
  return known({
    project: before('session'),
    model: before('ctx'),
    contextPercent: percent('ctx'),
    sessionPercent: percent('session'),
    weekPercent: percent('week'),
    permissionMode: MODE_LABELS.find(([label]) => text.includes(label))?.[1],
  })
}
