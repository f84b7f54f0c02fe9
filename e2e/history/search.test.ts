import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { apiClient } from '../api/client'
import { createRig } from '../rig'
import { Transcript } from './transcript'

const rig = await createRig()
afterAll(() => rig.close())
const configDir = join(rig.home, '.claude')
const cache = join(rig.stateDir, 'cache/search')

const known = new Transcript(configDir).turn('first', 'Причина: ошибка в ёлке.')
known.turn('修复会话超时的问题', 'The Café is closed')
const [call] = known.calls([{ command: 'npm run test:e2e', nested: [{ path: 'src/user_store.ts' }] }])
known.result(call, 'onlyinoutput')
known.reply({ type: 'thinking', thinking: 'onlyinthought' })
known.prompt('onlyinmeta', { isMeta: true })
known.add('attachment', { attachment: { type: 'queued_command', prompt: 'sent midturn' } })
known.raw('{"corrupt\n').reply(`${'filler '.repeat(100)}needle ${'filler '.repeat(100)}`)
new Transcript(configDir, '/code/other').turn('needles elsewhere', 'closed is the café, 话会')

async function start() {
  const app = await rig.start()
  return { ...app, peer: await apiClient(app.url).peer() }
}

let app = await start()
const search = (query, limit) => app.peer.call('search', { query, limit })
const snippets = async (query) => (await search(query)).hits.map(({ snippet }) => snippet)

test.each([
  ['ОШИБКА', ['Причина: ошибка в ёлке.']],
  ['ошиб елке', ['Причина: ошибка в ёлке.']],
  ['会话', ['修复会话超时的问题']],
  ['cafe closed', ['closed is the café, 话会', 'The Café is closed']],
  ['"café is closed"', ['The Café is closed']],
  ['test:e2e', ['Bash npm run test:e2e src/user_store.ts']],
  ['user_store.ts', ['Bash npm run test:e2e src/user_store.ts']],
  ['midturn', ['sent midturn']],
  ['onlyin', []],
  ['first OR needle', []],
  ['* " (', []],
])('%s finds %j', async (query, expected) => expect(await snippets(query)).toEqual(expected))

test('a hit leads to its message, whole words first', async () => {
  const { hits, index } = await search('needle')
  expect(index).toMatchObject({ complete: true, done: index.total })
  expect(hits).toMatchObject([
    { sessionId: known.id, cwd: '/code/app', title: 'first', snippet: expect.stringMatching(/^….{50,60}needle.*…$/) },
    { cwd: '/code/other' },
  ])
  const page = await app.peer.call('get_messages', { sessionId: known.id, around: hits[0].messageId, limit: 1 })
  expect(page.messages[0].blocks[0].text).toContain('needle')
  expect((await search('needle', 1)).hits).toEqual([hits[0]])
})

test('no query is a syntax error', async () => {
  const unit = fc.oneof(
    fc.constantFrom(...'"*^:-+(){}, \0\\«»\ud800\u0301', 'NEAR', 'AND'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  )
  for (const query of fc.sample(fc.string({ unit }), { seed: 1, numRuns: 300 })) {
    if (query.trim()) expect((await search(query)).index.complete).toBe(true)
  }
})

test('the index follows files that grow, are rewritten and vanish', async () => {
  const transcript = new Transcript(configDir).turn('early', 'ok')
  const { size } = fs.statSync(transcript.path)
  const line = transcript.line('user', { message: { content: 'zebra one' } })
  transcript.raw(line.slice(0, 40))
  expect(await snippets('early')).toEqual(['early'])
  transcript.raw(line.slice(40))
  await expect.poll(() => snippets('zebra')).toEqual(['zebra one'])
  fs.truncateSync(transcript.path, size)
  transcript.turn('giraffe', 'zebra two')
  await expect.poll(() => snippets('zebra')).toEqual(['zebra two'])
  expect(await snippets('early')).toEqual(['early'])
  fs.rmSync(transcript.path)
  expect(await snippets('zebra')).toEqual([])
})

test('an index that is deleted or damaged is rebuilt', async () => {
  const expected = await snippets('cafe')
  fs.rmSync(cache, { recursive: true })
  expect(await snippets('cafe')).toEqual(expected)
  const damages = [
    () => 'not a database',
    () => '',
    (bytes) => Buffer.concat([bytes.subarray(0, 4096), randomBytes(bytes.length)]),
  ]
  for (const damage of damages) {
    await app.stop()
    for (const name of fs.readdirSync(cache))
      fs.writeFileSync(join(cache, name), damage(fs.readFileSync(join(cache, name))))
    app = await start()
    expect(await snippets('cafe')).toEqual(expected)
  }
})

test('a search during a long build says so, and the build survives a crash', async () => {
  const transcript = new Transcript(configDir)
  for (let turn = 0; turn < 600; turn++) transcript.turn(`turn${turn}`, 'many words here '.repeat(6000))
  transcript.turn('the very last')
  const { index } = await search('very')
  expect(index.complete).toBe(false)
  expect(index.done).toBeLessThan(index.total)
  await app.peer.waitFor({ type: 'index_progress', complete: false })

  await app.stop('SIGKILL')
  app = await start()
  await expect.poll(async () => (await search('very')).index.complete).toBe(true)
  expect(await snippets('very')).toEqual(['echo: the very last', 'the very last'])
  expect(await snippets('turn0')).toEqual(['turn0'])
  expect(await app.stop()).toEqual([0, null])
})
