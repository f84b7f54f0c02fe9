import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../rig'
import { replyOf, startProduct, tool, touch } from './product'

const permissions = { defaultMode: 'default', allow: ['Bash(touch by-settings)', 'mcp__notes'] }
const { rig, cwd, post, say, stream, received } = await startProduct({
  claudeSettings: { permissions, enableAllProjectMcpServers: true },
  env: { PROXY_TOKEN: 'device-secret' },
})
const exists = (name) => existsSync(join(cwd, name))

/** Runs the prompt four times in one session, with the option on every other request. */
async function expectEffect(body, prompt, tookEffect) {
  const effects = []
  let sessionId = 'new'
  for (const given of [body, {}, body, {}]) {
    const answer = await post(sessionId, { prompt, ...given })
    sessionId = answer.body.sessionId
    effects.push(tookEffect(answer.body, received()))
  }
  expect(effects).toEqual([true, false, true, false])
}

test('model', () => expectEffect({ options: { model: 'haiku' } }, 'hi', (_, { model }) => model.includes('haiku')))

test('a resumed session goes back to the model of the settings', async () => {
  const project = rig.folder('own-model')
  mkdirSync(join(project, '.claude'))
  writeFileSync(join(project, '.claude/settings.json'), '{"model": "sonnet"}')
  // A spare process is waiting by now, and cannot take this folder.
  await say('new', { prompt: 'hi' })
  const { sessionId } = await say('new', { cwd: project, prompt: 'hi' })
  expect(received().model).toContain('sonnet')
  await say(sessionId, { prompt: 'hi', options: { model: 'haiku' } })
  await say(sessionId, { prompt: 'hi' })
  expect(received().model).toContain('sonnet')
})

test('systemPrompt is appended', () =>
  expectEffect({ options: { systemPrompt: '--Speak like a pirate.' } }, 'hi', (_, { system }) => {
    expect(JSON.stringify(system)).toContain('IMPORTANT: Assist with')
    return JSON.stringify(system).includes('--Speak like a pirate.')
  }))

test('effort', () =>
  expectEffect({ options: { effort: 'xhigh' } }, 'hi', (_, { output_config }) => output_config.effort === 'xhigh'))

test('thinking', () =>
  expectEffect(
    { options: { model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: 2048 } } },
    'hi',
    (_, { thinking }) => thinking.budget_tokens === 2048,
  ))

test('maxTurns', () =>
  expectEffect({ options: { maxTurns: 1 } }, tool('Bash', { command: 'echo hi' }), ({ error = '' }) =>
    error.includes('maximum number of turns'),
  ))

test('maxBudgetUsd', () =>
  expectEffect({ options: { maxBudgetUsd: 0.01 } }, tool('Bash', { command: 'echo hi' }), ({ error = '' }) =>
    error.includes('budget'),
  ))

test('maxBudgetUsd and maxTurns count one request at a time', async () => {
  const { sessionId, cost } = await say('new', { prompt: 'hi' })
  for (const options of [{ maxBudgetUsd: cost * 1.5 }, { maxTurns: 1 }]) {
    for (const _ of [1, 2, 3]) expect((await post(sessionId, { prompt: 'hi', options })).status).toBe(200)
  }
})

test('env is added, and our own tokens are not there', async () => {
  const prompt = tool('Bash', { command: 'printenv GREETING HOME PROXY_TOKEN CLAUDE_PROXY_API_TOKEN; true' })
  const body = { bypassPermissions: true, options: { env: { GREETING: 'ahoy' } } }
  await expectEffect(body, prompt, (answer) => replyOf(answer) === `tool said: ahoy\n${rig.home}`)
})

test('additionalDirectories', async () => {
  writeFileSync(join(rig.folder('library'), 'note'), 'shelved')
  const prompt = tool('Read', { file_path: join(rig.home, 'code/library/note') })
  const body = { options: { additionalDirectories: ['~/code/library'] } }
  await expectEffect(body, prompt, ({ permissionDenials }) => permissionDenials.length === 0)
  expect((await post('new', { prompt, options: { additionalDirectories: ['nowhere'] } })).status).toBe(400)
})

test('bypassPermissions', () =>
  expectEffect({ bypassPermissions: true }, touch('bypassed'), (answer) => answer.permissionDenials.length === 0))

test('allowedTools approves its tools', () =>
  expectEffect({ options: { allowedTools: ['Bash', 'Read'] } }, touch('listed'), (answer) => {
    return answer.permissionDenials.length === 0
  }))

test.each([false, true])('nothing outside allowedTools runs (bypass: %s)', async (bypassPermissions) => {
  const run = async (prompt, allowedTools, id = 'new') => {
    const turn = await stream(id, { prompt, bypassPermissions, options: { allowedTools } })
    await turn.ended
    return turn.sessionId
  }
  await run(touch('unlisted'), ['Read'])
  expect(received().tools.map(({ name }) => name)).not.toContain('Bash')
  await run(touch('unlisted'), ['Read'], await run(touch('earlier'), ['Bash']))
  await run(touch('unlisted'), [])
  await run(tool('Agent', { description: 'x', prompt: touch('unlisted') }), ['Task'])
  expect(rig.prompts()).toContain(touch('unlisted'))
  await run(touch('unlisted'), ['Bash(touch ruled-*)'])
  await run(touch(`ruled-${bypassPermissions}`), ['Bash(touch ruled-*)'])
  expect([exists('unlisted'), exists(`ruled-${bypassPermissions}`)]).toEqual([false, true])
})

test("allowedTools stops an MCP tool that the user's settings allow", async () => {
  const project = rig.folder('with-mcp')
  const notes = { command: 'node', args: [join(ROOT, 'e2e/api/mcp-server.mjs')] }
  writeFileSync(join(project, '.mcp.json'), JSON.stringify({ mcpServers: { notes } }))
  const call = async (allowedTools) =>
    replyOf(await say('new', { cwd: project, prompt: tool('mcp__notes__read', {}), options: { allowedTools } }))
  expect(await call(['mcp__notes'])).toBe('tool said: a note')
  expect(await call(['Read', 'mcp__notes__write'])).toContain('allows only these tools')
})

test('no other key reaches the SDK', async () => {
  const options = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true, cwd: '/' }
  expect((await say('new', { prompt: touch('smuggled'), options })).permissionDenials).toHaveLength(1)
  expect(exists('smuggled')).toBe(false)
})

test("the user's own settings apply, and a change to them at once", async () => {
  const prompt = touch('by-settings')
  const { sessionId, permissionDenials } = await say('new', { prompt })
  expect(permissionDenials).toEqual([])
  const path = join(rig.home, '.claude/settings.json')
  writeFileSync(path, readFileSync(path, 'utf8').replace('"allow"', '"deny"'))
  for (const id of [sessionId, 'new']) expect((await say(id, { prompt })).permissionDenials).toHaveLength(1)
})
