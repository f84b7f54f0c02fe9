import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test, vi } from 'vitest'
import { Transcript } from '../../e2e/history/transcript'
import { Outline } from './outline'
import { readPage, readSessionMessages } from './pages'

const home = mkdtempSync(join(tmpdir(), 'thread-'))
vi.stubEnv('HOME', home).stubEnv('CLAUDE_CONFIG_DIR', home)
const { getSessionMessages } = await import('@anthropic-ai/claude-agent-sdk')
afterAll(() => rmSync(home, { recursive: true }))

/** Each does to a transcript what the CLI does. `state.points` are the places that a rewind can go back to. */
const STEPS = {
  turn(transcript, state) {
    state.points.push(transcript.leaf)
    transcript.turn('hello')
  },
  parallel(transcript, _, n) {
    transcript.prompt('run them')
    const calls = transcript.calls(Array.from({ length: 1 + (n % 4) }, () => ({})))
    for (const call of n % 3 ? calls : calls.toReversed()) transcript.result(call)
    if (n % 5) transcript.reply('done')
  },
  queued(transcript, _, n) {
    transcript.prompt('work')
    transcript.result(transcript.calls([{}])[0])
    const commandUuid = crypto.randomUUID()
    transcript.bookkeeping({ type: 'queue-operation', operation: 'remove', reason: 'absorbed_mid_turn', commandUuid })
    transcript.add('attachment', { attachment: { type: 'queued_command', prompt: 'also', source_uuid: commandUuid } })
    if (n % 2) transcript.reply('both done')
  },
  lateResult(transcript) {
    transcript.prompt('start it')
    const [call] = transcript.calls([{}])
    const { leaf } = transcript.turn('meanwhile')
    transcript.result(call)
    transcript.leaf = leaf
  },
  rewind(transcript, state, n) {
    if (state.points.length === 0) return
    transcript.leaf = state.points.splice(n % state.points.length)[0]
    transcript.turn('instead')
  },
  compact(transcript, state, n) {
    transcript.prompt('last')
    const kept = [transcript.reply('kept'), transcript.add('system', { subtype: 'turn_duration' })]
    transcript.compact(n % 3 ? kept : [], { asRange: n % 3 === 2 })
    state.points = []
  },
  subagent: (transcript) => transcript.prompt('aside', { isSidechain: true }),
  meta: (transcript) => transcript.prompt('<system-reminder>', { isMeta: true }),
  noise: (transcript) => transcript.bookkeeping({ type: 'api-request-blob', message: { content: 'x'.repeat(900) } }),
}

const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(60)), { maxLength: 25, size: 'max' })
const firstRead = fc.integer({ min: 1, max: 4000 })

async function collect(outline, range) {
  const messages = []
  for await (const message of await readSessionMessages(outline, range)) messages.push(message)
  return messages
}

async function fromSdk({ id }) {
  const messages = await getSessionMessages(id)
  return messages.map(({ isCompactSummary, is_meta, isQueuedCommand, ...declared }) => declared)
}

function write(plan, afterEach = () => {}) {
  const [transcript, state] = [new Transcript(home).turn('first'), { points: [] }]
  return plan
    .reduce(
      (done, [name, n]) => done.then(() => STEPS[name](transcript, state, n)).then(() => afterEach(transcript)),
      Promise.resolve(),
    )
    .then(() => transcript)
}

test('any end of any conversation equals what the SDK reads from the whole file', () =>
  fc.assert(
    fc.asyncProperty(steps, firstRead, fc.integer({ min: 1, max: 30 }), async (plan, bytes, count) => {
      const transcript = await write(plan)
      const expected = await fromSdk(transcript)
      const outline = new Outline(transcript.path, bytes)
      expect(await collect(outline, { offset: -count })).toEqual(expected.slice(-count))
      expect(await collect(outline, {})).toEqual(expected)
      expect(await collect(outline, { offset: count, limit: 3 })).toEqual(expected.slice(count, count + 3))
    }),
    { seed: 1, numRuns: 200 },
  ))

test('an outline that is kept while the file grows stays equal to the SDK', () =>
  fc.assert(
    fc.asyncProperty(steps, firstRead, async (plan, bytes) => {
      let outline
      await write(plan, async (transcript) => {
        outline ??= new Outline(transcript.path, bytes)
        expect(await collect(outline, { offset: -4 })).toEqual((await fromSdk(transcript)).slice(-4))
      })
    }),
    { seed: 2, numRuns: 30 },
  ))

test('pages join up to the same conversation backwards, forwards and from the middle', () =>
  fc.assert(
    fc.asyncProperty(steps, firstRead, fc.integer({ min: 1, max: 9 }), fc.nat(), async (plan, bytes, limit, n) => {
      const { path } = await write(plan)
      const { messages: whole } = await readPage(new Outline(path), { limit: 500 })
      for (const request of [{}, { around: whole[n % whole.length].id }]) {
        const read = (request) => readPage(new Outline(path, bytes), { ...request, limit })
        const pages = [await read(request)]
        if (request.around) expect(pages[0].messages.map(({ id }) => id)).toContain(request.around)
        while (pages[0].before) pages.unshift(await read({ before: pages[0].before }))
        while (pages.at(-1).after) pages.push(await read({ after: pages.at(-1).after }))
        expect(pages.flatMap(({ messages }) => messages)).toEqual(whole)
      }
    }),
    { seed: 3, numRuns: 60 },
  ))
