import { z } from 'zod'
import type { Core } from '../../core'
import { type SessionSummary, sessionSummary, type WindowStatus } from '../../protocol'

export const sessionView = sessionSummary.extend({ status: z.enum(['idle', 'busy']) })
export const sessionParams = z.object({ id: z.string().trim().toLowerCase().describe("The session's id") })
export const NO_SESSION = { 404: 'no such session' }

export const isAtWork = (status: WindowStatus): boolean => ['thinking', 'tool_use', 'waiting'].includes(status)

/** Gives each session's status at this moment, wherever it runs. */
export function sessionStatuses({ agent, runs, windows }: Core): (sessionId: string) => 'idle' | 'busy' {
  const atWork = [...windows.list(), ...runs.list()].filter(({ status }) => isAtWork(status))
  const busy = new Set(atWork.map(({ sessionId }) => sessionId))
  return (sessionId) => (busy.has(sessionId) || agent.isRunning(sessionId) ? 'busy' : 'idle')
}

/** A session that has begun but has no transcript yet is described from its window or its run. */
export async function describeSession({ history, windows, runs }: Core, id: string): Promise<SessionSummary> {
  const window = windows.withSession(id)
  const live = window ? { ...window, title: window.name } : runs.get(id)
  if (!live) return history.getSession(id)
  return (await history.findSession(id)) ?? { id, title: live.title, cwd: live.cwd, lastModified: Date.now() }
}
