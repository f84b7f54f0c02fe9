import { expect, test } from 'vitest'
import { isStillClaude } from './live-sessions'

test("a process that started after a session's file was written is not that session", () => {
  const startedAt = Date.now() - process.uptime() * 1000
  expect(isStillClaude({ pid: process.pid, startedAt })).toBe(true)
  expect(isStillClaude({ pid: process.pid, startedAt: startedAt - 3_600_000 })).toBe(false)
})
