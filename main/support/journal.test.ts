import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { z } from 'zod'
import { Journal, RETENTION_MS } from './journal'
import { Notices } from './notices'

let folder, journal, notices
const path = () => join(folder, 'journal.jsonl')
const reopen = () => {
  journal?.close()
  journal = new Journal(path(), z.string(), { notices }, (value) => value === 'queued')
  return journal
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'journal-'))
  notices = new Notices(() => {})
  reopen()
})
afterEach(() => {
  vi.useRealTimers()
  journal.close()
  rmSync(folder, { recursive: true })
})

test('entries keep their first order, and a write cut short by a crash is no damage', () => {
  for (const [key, value] of ['a1', 'b2', 'a3']) journal.set(key, value)
  appendFileSync(path(), '{"key":"c","at":1')
  expect(reopen().values()).toEqual(['3', '2'])
  expect(notices.list()).toEqual([])
})

test('old entries go, unless they must be kept, and the file does not grow without end', () => {
  journal.set('old', 'done')
  journal.set('waiting', 'queued')
  vi.useFakeTimers({ now: Date.now() + RETENTION_MS + 1000 })
  for (let n = 0; n < 30; n++) journal.set('big', 'x'.repeat(1_000_000))
  expect(statSync(path()).size).toBeLessThan(8_000_000)
  expect([journal.get('old'), reopen().get('waiting')]).toEqual([undefined, 'queued'])
})

test('while the disk fails, a durable entry is refused, and others are kept until it works again', () => {
  journal.set('big', 'x'.repeat(5_000_000))
  rmSync(folder, { recursive: true })
  journal.set('kept', 'in memory')
  expect(() => journal.set('refused', 'never stored', { durable: true })).toThrow('cannot be written')
  expect(notices.list()).toHaveLength(1)
  mkdirSync(folder)
  journal.set('big', 'small')
  expect(reopen().values()).toEqual(['small', 'in memory'])
  expect(notices.list()).toEqual([])
})
