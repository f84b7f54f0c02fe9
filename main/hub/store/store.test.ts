import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { Chats } from './chats'
import { Database } from './database'
import { Messages } from './messages'

const folder = mkdtempSync(join(tmpdir(), 'hub-store-'))
let db
let deviceCount = 0

beforeAll(async () => {
  db = await Database.open(folder)
})
afterEach(() => vi.useRealTimers())
afterAll(() => {
  db.close()
  rmSync(folder, { recursive: true })
})

function newDevice() {
  const id = `device-${++deviceCount}`
  db.run(db.query.insertInto('agent_devices').values({ id, name: id, tokenHash: id, createdAt: 0 }))
  const chats = new Chats(db, id)
  const messages = new Messages(db, id, chats)
  const add = (id, text = '', windowId = 'w1') =>
    messages.add({ type: 'message', windowId, sessionId: 's', cursor: id, message: { id, blocks: [{ text }] } })
  return { chats, messages, add }
}

const idsOf = (page) => page.map(({ event }) => event.message.id)
const windowOf = (windowId) => ({ windowId, sessionId: 's', name: 'app', cwd: '/app' })

test('whatever the repeats, text and page size, paging either way gives each message once, in order and intact', () => {
  const arrivals = fc.array(fc.tuple(fc.nat(20).map(String), fc.string({ unit: 'binary' })), { maxLength: 40 })
  const property = fc.property(arrivals, fc.integer({ min: 1, max: 9 }), (sent, limit) => {
    const { messages, add } = newDevice()
    for (const [id, text] of sent) add(id, text)
    const [forwards, backwards] = [[], []]
    const next = () => messages.after({}, forwards.at(-1)?.seq ?? 0, limit)
    const previous = () => messages.before({}, backwards[0]?.seq, limit)
    for (let page = next(); page.length > 0; page = next()) forwards.push(...page)
    for (let page = previous(); page.length > 0; page = previous()) backwards.unshift(...page)

    const firsts = sent.filter(([id], index) => sent.findIndex(([other]) => other === id) === index)
    expect(forwards.map(({ event }) => [event.message.id, event.message.blocks[0].text])).toEqual(firsts)
    expect(backwards).toEqual(forwards)
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})

test('a page of large messages is cut short', () => {
  const { messages, add } = newDevice()
  for (const id of 'abcd') add(id, 'x'.repeat(3 * 1024 * 1024))
  expect(idsOf(messages.after({}, 0))).toEqual(['a', 'b'])
  expect(idsOf(messages.before({}))).toEqual(['c', 'd'])
})

test("past its quota a device loses its oldest messages, and nobody else's", () => {
  const [other, full] = [newDevice(), newDevice()]
  other.add('theirs')
  for (const id of 'abcde') full.add(id, 'x'.repeat(10_000))
  full.messages.trim(25_000)
  expect(idsOf(full.messages.after({}, 0))).toEqual(['d', 'e'])
  expect(idsOf(other.messages.after({}, 0))).toEqual(['theirs'])
  expect(full.chats.cursors()).toEqual({ w1: 'e' })
})

test('erasing a long chat leaves the others', async () => {
  const { chats, messages, add } = newDevice()
  for (let number = 0; number < 450; number++) add(`m${number}`)
  add('kept', '', 'w2')
  await messages.erase({ chatId: chats.idOf('w1') })
  expect(idsOf(messages.after({}, 0))).toEqual(['kept'])
})

test('past their number the oldest closed chats go', () => {
  vi.useFakeTimers()
  const { chats } = newDevice()
  for (const windowId of ['open', 'old', 'new']) {
    chats.describe(windowOf(windowId))
    vi.advanceTimersByTime(1000)
  }
  chats.describeAll([windowOf('open')])
  chats.trim(1)
  expect(chats.list().map(({ agentWindowId }) => agentWindowId)).toEqual(['new', 'open'])
})

test("a closed window's cursor is named for 7 days, and a revived one's again", () => {
  vi.useFakeTimers()
  const { chats, add } = newDevice()
  chats.describeAll([windowOf('w1'), windowOf('w2')])
  add('a')
  chats.close('w1')
  vi.advanceTimersByTime(6 * 24 * 3600_000)
  expect(chats.cursors()).toEqual({ w1: 'a', w2: '' })
  vi.advanceTimersByTime(2 * 24 * 3600_000)
  expect(chats.cursors()).toEqual({ w2: '' })
  chats.describe(windowOf('w1'))
  expect(chats.cursors()).toEqual({ w1: 'a', w2: '' })
})
