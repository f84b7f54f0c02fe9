import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { Notices } from '../../support/notices'
import { Browsers } from './browsers'

const folder = mkdtempSync(join(tmpdir(), 'browsers-'))
const open = (token) => new Browsers(join(folder, 'browsers.json'), token, { notices: new Notices(() => {}) })
const browsers = open('token')
vi.useFakeTimers()
afterAll(() => rmSync(folder, { recursive: true }))

test('a code expires after ten minutes', () => {
  const [early, late] = [browsers.createCode(), browsers.createCode()]
  vi.advanceTimersByTime(10 * 60_000)
  expect(browsers.redeemCode(early)).toBe(true)
  vi.advanceTimersByTime(1)
  expect(browsers.redeemCode(late)).toBe(false)
})

test('past 100 browsers, the one seen longest ago is signed out', () => {
  const [inUse, forgotten] = Array.from({ length: 100 }, () => {
    vi.advanceTimersByTime(60_000)
    return browsers.signIn()
  })
  browsers.recognize(inUse)
  browsers.signIn()
  expect(browsers.list()).toHaveLength(100)
  expect(browsers.recognize(inUse)).toBeDefined()
  expect(browsers.recognize(forgotten)).toBeUndefined()
})

test('a new token signs every browser out', () => {
  const secret = browsers.signIn()
  expect(open('token').recognize(secret)).toBeDefined()
  expect(open('new token').list()).toEqual([])
})
