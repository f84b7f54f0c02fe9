import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { openTerminal } from '../rig/terminal'
import { bash, startWindows } from './helpers'

let product, rig, backend, chat

const USAGE_LIMIT = {
  status: 429,
  headers: {
    'x-should-retry': 'false',
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': String(Math.floor(Date.now() / 1000) + 7200),
  },
}

const exists = (name) => existsSync(join(rig.folder(), name))
const answer = ({ promptId }, fields) => backend.send('answer', { promptId, ...fields })
const closed = ({ promptId }) => backend.waitFor({ type: 'interactive_closed', promptId })
const reply = (pattern) => chat.waitFor({ type: 'message', message: { role: 'assistant', blocks: pattern } })

beforeAll(async () => {
  product = await startWindows({
    reply: (body) => (rig?.prompts().at(-1) === 'over the limit' && body.tools?.length ? USAGE_LIMIT : undefined),
  })
  ;({ rig, backend } = product)
  chat = await product.open()
})
afterEach(() => chat.idle())
afterAll(() => rig.close())

test('allow runs the tool, and a late answer cannot land on the next prompt', async () => {
  const first = await chat.provoke(bash('touch first.txt'))
  expect(first).toMatchObject({ kind: 'permission', tool: { name: 'Bash', input: { command: 'touch first.txt' } } })
  expect(await chat.state()).toMatchObject({ status: 'waiting', prompt: first })
  expect((await answer(first, { option: 0 })).code).toBe('bad_request')
  const both = await Promise.all([answer(first, { decision: 'allow' }), answer(first, { decision: 'deny' })])
  expect(both.map(({ type, code }) => code ?? type)).toEqual(['ok', 'stale_prompt'])
  await chat.idle()
  expect(exists('first.txt')).toBe(true)

  const second = await chat.provoke(bash('touch second.txt'))
  expect((await answer(first, { decision: 'allow' })).code).toBe('stale_prompt')
  expect((await backend.send('send_key', { windowId: chat.windowId, key: '1', promptId: first.promptId })).code).toBe(
    'stale_prompt',
  )
  await answer(second, { decision: 'deny', message: 'Use the Makefile instead' })
  await reply(/Use the Makefile instead/)
  expect(exists('second.txt')).toBe(false)
  expect(backend.all({ type: 'interactive' })).toHaveLength(2)
})

test('always allow does not ask again', async () => {
  const prompt = await chat.provoke(bash('git init -q repo'))
  expect(prompt.alwaysAllows).toContain('Bash(git init')
  await answer(prompt, { decision: 'allow_always' })
  await chat.idle()
  await chat.say(bash('git init -q repo'))
})

test('"Yes" at the desk closes the prompt while the tool still runs, and so does "No"', async () => {
  const yes = await chat.provoke(bash('until [ -f go ]; do sleep 0.1; done; touch done.txt'))
  await chat.sees(/❯ 1\. Yes/)
  await expect
    .poll(
      async () =>
        (await backend.send('send_key', { windowId: chat.windowId, key: 'Enter', promptId: yes.promptId })).code,
      { interval: 500 },
    )
    .toBe('stale_prompt')
  await closed(yes)
  expect((await answer(yes, { decision: 'deny' })).code).toBe('stale_prompt')
  expect(await chat.state()).toMatchObject({ status: 'tool_use', detail: 'Bash' })
  await rig.tmux('run-shell', `touch ${rig.folder()}/go`)
  await chat.idle()
  expect(exists('done.txt')).toBe(true)

  const no = await chat.provoke(bash('touch no.txt'))
  await chat.sees(/touch no.txt.*❯ 1\. Yes/s)
  await chat.desk('Escape')
  await closed(no)
  expect(exists('no.txt')).toBe(false)
})

test('a prompt that the CLI hides behind a draft can still be answered', async () => {
  await chat.desk('-l', 'my draft')
  const prompt = await chat.provoke(bash('touch hidden.txt'))
  await chat.sees(/clear your message/)
  expect((await answer(prompt, { decision: 'allow' })).type).toBe('ok')
  await chat.idle()
  expect(exists('hidden.txt')).toBe(true)
  await chat.sees(/^❯ my draft$/m)
  await chat.desk('C-u')
})

test('questions take several answers, several choices and free text', async () => {
  const options = (...labels) => labels.map((label) => ({ label, description: label }))
  const questions = [
    { question: 'Which colour?', header: 'Colour', multiSelect: false, options: options('Red', 'Blue') },
    { question: 'Which pets?', header: 'Pets', multiSelect: true, options: options('Cat', 'Dog') },
  ]
  const prompt = await chat.provoke(`do:tool AskUserQuestion ${JSON.stringify({ questions })}`)
  expect(prompt).toMatchObject({ kind: 'question', questions })
  expect((await answer(prompt, { decision: 'allow' })).code).toBe('bad_request')
  expect((await answer(prompt, { answers: { 'Which colour?': 'Red' } })).message).toContain('Which pets?')
  await answer(prompt, { answers: { 'Which colour?': 'a kind of teal', 'Which pets?': 'Cat, Dog' } })
  await reply(/a kind of teal.*Cat, Dog/)
})

test('a plan is refused with a message, then approved', async () => {
  await chat.call('set_permission_mode', { permissionMode: 'plan' })
  await chat.say('make a plan')
  const [file_path] = /\/tmp\/[^ ]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(rig.requests.at(-1)))
  await chat.say(`do:tool Write ${JSON.stringify({ file_path, content: '1. Measure\n2. Cut' })}`)
  const propose = () => chat.provoke('do:tool ExitPlanMode {}')
  const first = await propose()
  expect(first).toMatchObject({ kind: 'plan', plan: '1. Measure\n2. Cut' })
  await answer(first, { decision: 'deny', message: 'Measure twice' })
  await reply(/Measure twice/)
  await chat.idle()
  await answer(await propose(), { decision: 'allow' })
  await reply(/approved/i)
  await expect.poll(async () => (await chat.state()).statusLine.permissionMode).toBe('default')
})

test('prompts of parallel tools queue, and each answer reaches its own', async () => {
  const reads = ['/etc/passwd', '/etc/hosts'].map((file_path) => ['Read', { file_path }])
  const first = await chat.provoke(`do:tools ${JSON.stringify(reads)}`)
  const verdict = (prompt) =>
    prompt.tool.input.file_path === '/etc/hosts' ? { decision: 'allow' } : { decision: 'deny', message: 'Not that one' }
  const next = chat.next({ type: 'interactive' })
  await answer(first, verdict(first))
  const { prompt: second } = await next
  expect(second.tool.input).not.toEqual(first.tool.input)
  await answer(second, verdict(second))
  await chat.idle()
  const results = JSON.stringify(rig.requests.at(-1).messages.findLast((message) => message.role === 'user'))
  expect(results).toContain('localhost')
  expect(results).not.toContain('root:')
})

test("a subagent's prompt is structured, and becomes a dialog on screen when someone is at the desk", async () => {
  const delegate = (file) => {
    const task = { description: 'Make a file', prompt: bash(`touch ${file}`), subagent_type: 'general-purpose' }
    return chat.provoke(`do:tool Agent ${JSON.stringify(task)}`)
  }
  const unattended = await delegate('sub-1.txt')
  expect(unattended).toMatchObject({ kind: 'permission', tool: { name: 'Bash' } })
  await answer(unattended, { decision: 'allow' })
  await expect.poll(() => exists('sub-1.txt')).toBe(true)
  await chat.idle()

  await delegate('sub-2.txt')
  const opened = chat.next({ type: 'interactive', prompt: { kind: 'dialog' } })
  const terminal = openTerminal(rig, (await chat.call('get_attach_command')).argv)
  await terminal.sees(/touch sub-2\.txt.*Do you want to proceed/s)
  expect(exists('sub-2.txt')).toBe(false)
  await answer((await opened).prompt, { option: 0 })
  await expect.poll(() => exists('sub-2.txt')).toBe(true)
  terminal.pty.kill()
})

test("a key for one prompt never reaches another's dialog", async () => {
  chat = await product.open()
  const task = { description: 'Make a file', prompt: bash('touch by-subagent.txt'), subagent_type: 'general-purpose' }
  const tools = [
    ['Agent', task],
    ['Bash', { command: 'sleep 3' }],
    ['Bash', { command: 'touch by-main.txt' }],
  ]
  const first = await chat.provoke(`do:tools ${JSON.stringify(tools)}`)
  await chat.sees(/touch by-main\.txt.*Do you want to proceed/s)
  const pressed = await backend.send('send_key', { windowId: chat.windowId, key: 'Enter', promptId: first.promptId })
  // On a slow machine, the main conversation may ask first.
  expect(pressed.code).toBe(first.tool.input.command.includes('by-main') ? undefined : 'stale_prompt')
  await chat.call('kill_window')
  expect(exists('by-subagent.txt')).toBe(false)
  chat = await product.open()
})

test('/model comes as a dialog, and takes an option or a cancel', async () => {
  const open = async () => {
    const opened = chat.next({ type: 'interactive' })
    await chat.call('send_command', { command: '/model' })
    return (await opened).prompt
  }
  const first = await open()
  expect(first).toMatchObject({
    kind: 'dialog',
    title: 'Select model',
    screen: expect.stringContaining('esc to cancel'),
  })
  await answer(first, { decision: 'deny' })
  await closed(first)

  const second = await open()
  expect((await answer(first, { option: 0 })).code).toBe('stale_prompt')
  expect((await answer(second, { option: 99 })).code).toBe('bad_request')
  await answer(second, { option: second.options.findIndex((option) => option.startsWith('Haiku')) })
  await chat.waitFor({ type: 'status_line', model: /Haiku/ })
})

test('interrupt ends a turn, and an API error shows as that', async () => {
  await chat.send('do:slow 100 200')
  await chat.next({ type: 'message_delta' })
  await chat.call('interrupt')
  await chat.waitFor({ type: 'message', message: { kind: 'interrupt' } })
  await chat.idle()

  await chat.say('do:fail 400')
  expect(await chat.state()).toMatchObject({ status: 'idle', detail: expect.stringContaining('API Error: 400') })
  await chat.send('do:fail 529')
  await chat.waitFor({ type: 'status', status: 'thinking', detail: /529.*retrying/ })
  await chat.call('interrupt')
  await chat.sees(/^❯ *\n─/m)
})

test("a subscriber's plan usage shows, and so does a usage limit with its reset time", async () => {
  // With a token in place of a key, the CLI reads the scripted model's rate limit headers.
  chat = await product.open({ env: { ...rig.env, ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'scripted' } })
  await chat.say('within the limit')
  const { sessionResetsAt } = await chat.waitFor({ type: 'status_line', sessionPercent: 24, weekPercent: 3 })
  expect(sessionResetsAt).toBeGreaterThan(Date.now())
  await chat.say('over the limit')
  expect((await chat.state()).detail).toMatch(/limit · resets \d/)
})
