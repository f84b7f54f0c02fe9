import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { bash, startWindows, textOf } from './helpers'

let product, rig, backend, chat

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
)
const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n} of a long text, with ü in it`).join('\n')
const timesSeen = (text) => rig.prompts().filter((prompt) => prompt.includes(text)).length

beforeAll(async () => {
  product = await startWindows({
    reply: (body) =>
      JSON.stringify(body.messages.at(-1)).length > 20_000 ? { blocks: [{ text: ['long'] }] } : undefined,
  })
  ;({ rig, backend } = product)
  chat = await product.open()
})
afterAll(() => rig.close())

test.each([
  ['several lines', 'a\nb\n\n  c\nd\ne'],
  ['a last semicolon', 'fix it;'],
  ['a first dash', '-l --help'],
  ['a last backslash', 'C:\\temp\\'],
  ['tmux and shell syntax', `"$HOME" ~ #{pane_id} #(id) 'x' \`id\` %1 \\033 {a} ; kill-server`],
  ['a digit', '1'],
  ['a question mark', '?'],
  ['a path', '/usr/bin/env is missing'],
  ['a mention that could be completed', 'look at @'],
  ['other scripts and emoji', '你好，世界 مرحبا नमस्ते 👩‍👩‍👧‍👦 🇺🇦'],
  ['only an emoji', '👍'],
  ['one long line', Array.from({ length: 4000 }, (_, n) => `w${n}`).join(' ')],
  ['a hundred lines', lines(100)],
  ['five thousand lines', lines(5000)],
])('%s reaches the model once, as typed', async (_, text) => {
  const before = rig.prompts().length
  await chat.say(text)
  expect(rig.prompts().slice(before)).toEqual([text])
})

test('what the CLI would change is changed as little as can be', async () => {
  await chat.say('!touch ran.txt')
  await chat.say('\ufeffone\r\ntwo\x1b[201~\x03\tthree\n')
  const picture = join(rig.folder(), 'picture.png')
  writeFileSync(picture, PNG)
  await chat.say(`see ${picture}\n${picture}`)
  expect(rig.prompts().slice(-3)).toEqual([' !touch ran.txt', 'one\ntwo[201~    three', `see ${picture}\n${picture}`])
  expect(existsSync(join(rig.folder(), 'ran.txt'))).toBe(false)
})

test('random text arrives exactly', async () => {
  const unit = fc.constantFrom(
    ...'ab1 \n\n\\/!@#$&*?[]IO<>:;"\'`.',
    'é',
    '漢',
    '😀',
    '.png',
    '[I',
    '  ',
    'x'.repeat(400),
  )
  const texts = fc.sample(fc.array(unit, { minLength: 1, maxLength: 60 }), { seed: 7, numRuns: 12 })
  for (const units of texts) {
    const text = `x${units.join('')}`.trimEnd()
    await chat.say(text)
    expect(rig.prompts().at(-1)).toBe(text)
  }
})

test.each(['/clear is a word', '  /nosuch thing', 'exit', ':wq'])(
  '"%s" fails, and names send_command',
  async (text) => {
    expect(await chat.send(text)).toMatchObject({ state: 'failed', reason: expect.stringContaining('send_command') })
  },
)

test('a repeated id is answered, and not carried out again', async () => {
  await chat.say('just once', { id: 'once' })
  expect(await chat.send('just once', { id: 'once' })).toMatchObject({ deliveryId: 'once', state: 'accepted' })
  const create = () => backend.call('create_window', { id: 'one-window', cwd: rig.folder() })
  const [first, second] = await Promise.all([create(), create()])
  expect(second.windowId).toBe(first.windowId)
  await backend.call('kill_window', { windowId: first.windowId })
  expect(timesSeen('just once')).toBe(1)
})

test('messages sent during a turn and during a tool arrive in order, and show once', async () => {
  await chat.send('do:slow 8 200')
  await chat.next({ type: 'message_delta' })
  const ids = []
  for (const text of ['same', 'same', 'last of three']) ids.push((await chat.send(text)).deliveryId)
  await chat.waitFor({ type: 'message', deliveryId: ids[2] })
  await chat.idle()
  await chat.send(bash('sleep 3'))
  await chat.next({ type: 'status', status: 'tool_use' })
  ids.push((await chat.say('during the tool')).deliveryId)

  const shown = backend.all({ type: 'message' }).filter((event) => ids.includes(event.deliveryId))
  expect(shown.map((event) => [event.deliveryId, textOf(event)])).toEqual(
    ['same', 'same', 'last of three', 'during the tool'].map((text, n) => [ids[n], text]),
  )
  expect(JSON.stringify(rig.requests.at(-1).messages)).toContain('during the tool')
})

test('a draft at the desk survives, while it is being typed too', async () => {
  const draft = 'my half-typed draft, one key at a time'
  let sent
  for (const [position, key] of [...draft].entries()) {
    await chat.desk('-l', key)
    if (position === 3) sent = chat.say('from the phone')
  }
  await sent
  expect(rig.prompts().at(-1)).toBe('from the phone')
  await chat.sees(new RegExp(`^❯ ${draft}$`, 'm'))
  await chat.desk('C-u')
  await chat.desk('-l', '!ls')
  await chat.say('over a shell draft')
  await chat.sees(/^! ls$/m)
  await chat.desk('-N', '3', 'BSpace')
})

test('keys that land in the middle of a message go to the draft, not to the model', async () => {
  const pane = await chat.pane()
  // Stands in for a person who starts typing in the very instant of our paste.
  await rig.tmux(
    'set-hook',
    '-g',
    'after-paste-buffer',
    `set-hook -gu after-paste-buffer ; send-keys -t ${pane} -l oops`,
  )
  await chat.say('pure text')
  expect(rig.prompts().at(-1)).toBe('pure text')
  await chat.sees(/^❯ oops$/m)
  await chat.desk('C-u')
})

test('a message gets through while the pane is scrolled back in copy mode', async () => {
  await rig.tmux('copy-mode', '-t', await chat.pane())
  await chat.say('in\ncopy mode')
  expect(rig.prompts().at(-1)).toBe('in\ncopy mode')
})

test('a message waits behind a permission dialog, never answers it, and can be cancelled', async () => {
  const prompt = await chat.provoke(bash('touch approved.txt'))
  const [kept, cancelled] = [await chat.send('1'), await chat.send('never mind')]
  await backend.call('cancel_message', { deliveryId: cancelled.deliveryId })
  await chat.waitFor({ type: 'delivery', deliveryId: cancelled.deliveryId, state: 'failed', reason: 'Cancelled.' })
  expect((await backend.call('sync_state')).deliveries).toContainEqual(
    expect.objectContaining({ deliveryId: kept.deliveryId, state: 'queued' }),
  )
  await backend.call('answer', { promptId: prompt.promptId, decision: 'deny' })
  await chat.waitFor({ type: 'message', deliveryId: kept.deliveryId })
  await chat.idle()
  expect(existsSync(join(rig.folder(), 'approved.txt'))).toBe(false)
  expect(timesSeen('never mind')).toBe(0)
  expect((await backend.send('cancel_message', { deliveryId: kept.deliveryId })).code).toBe('bad_request')
})

test('a message is not typed to a subagent that is in view at the desk', async () => {
  const other = await product.open()
  const task = { description: 'Work', prompt: 'do:slow 600 200', subagent_type: 'general-purpose' }
  await other.send(`do:tool Agent ${JSON.stringify(task)}`)
  await other.sees(/Waiting for 1 background agent.*◯ general-purpose/s)
  const select = async (key, pointed) => {
    await other.desk(key)
    await other.sees(new RegExp(`^❯ . ${pointed}`, 'm'))
  }
  await select('Down', 'main')
  await select('Down', 'general-purpose')
  await other.desk('Enter')
  await other.sees(/◯ main/)
  await other.desk('-l', 'x')
  await other.sees(/^❯ x$/m)
  await other.desk('BSpace')
  const { deliveryId } = await other.send('for the main conversation')
  await other.waitFor({ deliveryId, state: 'queued', reason: /subagent/ })
  await other.call('kill_window')
  await other.waitFor({ deliveryId, state: 'failed', reason: /window closed/ })
  expect(timesSeen('for the main conversation')).toBe(0)
})

test('attachments are downloaded without the token, and an image arrives as an image', async () => {
  const headers = []
  const server = createServer((request, response) => {
    headers.push(request.headers)
    response.end(request.url.includes('shot') ? PNG : 'the secret word is plum')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  rig.onClose(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  const files = [
    { url: `${url}/shot?X-Amz-Signature=1`, name: 'my shot.png' },
    { url: `${url}/notes`, name: '../../notes; rm.txt' },
  ]
  const { message } = await chat.say('what are these?', { files })
  expect(message.blocks.map((block) => block.type)).toEqual(['text', 'image'])
  const sent = JSON.stringify(rig.requests.at(-1).messages)
  expect(sent).toContain('"type":"image"')
  expect(sent).toContain('the secret word is plum')
  expect(JSON.stringify(headers)).not.toContain(backend.token)
  const alone = await chat.say('', { files: files.slice(0, 1) })
  expect(alone.message.blocks.at(-1).type).toBe('image')
})

test('a message sent before the folder is trusted waits for that', async () => {
  const fresh = await product.open({ cwd: join(rig.home, 'bin') }, { wait: false })
  const { deliveryId } = await fresh.send('the first prompt')
  const { prompt } = await fresh.waitFor({ type: 'interactive' })
  expect(prompt).toMatchObject({
    kind: 'dialog',
    title: 'Trust this folder?',
    options: ['No, exit', 'Yes, I trust this folder'],
  })
  expect((await backend.send('answer', { promptId: prompt.promptId, decision: 'allow' })).code).toBe('bad_request')
  await backend.call('answer', { promptId: prompt.promptId, option: 1 })
  await fresh.waitFor({ type: 'message', deliveryId })
  await fresh.idle()
  expect(timesSeen('the first prompt')).toBe(1)
})

test('a text of the full megabyte arrives whole', async () => {
  const text = lines(30_000).slice(0, 1_000_000).trim()
  const { message } = await (await product.open()).say(text)
  expect(rig.prompts().at(-1) === text).toBe(true)
  expect(message.blocks[0].truncated).toBe(true)
})
