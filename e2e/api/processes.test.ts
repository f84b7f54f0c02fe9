import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { isRunning, listLiveSessions } from '../../main/claude/live-sessions'
import { findTranscript } from '../../main/claude/paths'
import { CLAUDE } from '../rig'
import { apiClient } from './client'
import { ASK, replyOf, SLOW, startProduct } from './product'

const { rig, app, api, cwd, post, say, stream, received } = await startProduct()
const configDir = join(rig.home, '.claude')
const pidOf = (id) => listLiveSessions(configDir).find(({ sessionId }) => sessionId === id)?.pid
const children = () =>
  execFileSync('ps', ['-A', '-o', 'ppid=,pid=,comm='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([parent, , name]) => Number(parent) === app.pid && name.endsWith('claude'))
    .map(([, pid]) => Number(pid))

test('no claude starts before the API is used; then a spare takes the next session', async () => {
  await api.get('/api/project')
  expect(children()).toEqual([])
  await say('new', { prompt: 'hi' })
  await expect.poll(children).toHaveLength(2)
  const before = children()
  writeFileSync(join(cwd, 'CLAUDE.md'), 'Written after the spare started.')
  const { sessionId } = await say('new', { prompt: 'hi' })
  expect(before).toContain(pidOf(sessionId))
  expect(JSON.stringify(received())).toContain('Written after the spare started.')
})

test('a process is kept for the next turn only with the same options, and few are kept', async () => {
  const { sessionId } = await say('new', { prompt: 'hi' })
  const pid = pidOf(sessionId)
  await say(sessionId, { prompt: 'hi' })
  expect(pidOf(sessionId)).toBe(pid)
  await say(sessionId, { prompt: 'hi', options: { effort: 'low' } })
  expect(isRunning({ pid })).toBe(false)
  for (const _ of [1, 2, 3]) await say('new', { prompt: 'hi' })
  await expect.poll(() => pidOf(sessionId)).toBeUndefined()
  await expect.poll(children).toHaveLength(4)
})

test('a turn taken in a terminal meanwhile is neither lost nor charged', async () => {
  const { sessionId, cost } = await say('new', { prompt: 'first' })
  const cli = promisify(execFile)(CLAUDE, ['-p', '--resume', sessionId, 'at the desk'], { cwd, env: rig.env })
  cli.child.stdin.end()
  await cli
  expect((await say(sessionId, { prompt: 'third' })).cost).toBeCloseTo(cost, 6)
  expect(JSON.stringify(received().messages)).toMatch(/echo: first.*echo: at the desk/)
})

test('a session that is live in another process gets 409', async () => {
  const { sessionId } = await say('new', { prompt: 'hi', options: { maxBudgetUsd: 1 } })
  const args = ['-p', '--verbose', '--input-format=stream-json', '--output-format=stream-json', '--resume', sessionId]
  const other = spawn(CLAUDE, args, { cwd, env: rig.env })
  rig.onClose(() => other.kill('SIGKILL'))
  await expect.poll(() => pidOf(sessionId)).toBe(other.pid)
  expect(await post(sessionId, { prompt: 'hi' })).toMatchObject({ status: 409, body: { error: /another Claude/ } })
  expect((await api.send('DELETE', `/api/session/${sessionId}`)).status).toBe(409)
  other.stdin.end()
  await once(other, 'exit')
  await say(sessionId, { prompt: 'hi' })
})

test('a process that dies fails its run; one that dies idle is replaced', async () => {
  const { sessionId, cost } = await say('new', { prompt: 'hi' })
  await say(sessionId, { prompt: 'hi', options: { effort: 'low' } })
  const turn = await stream(sessionId, { prompt: SLOW, options: { effort: 'low' } })
  await turn.waitFor({ type: 'delta' })
  process.kill(pidOf(sessionId), 'SIGKILL')
  expect((await turn.ended).at(-2).data.message).toContain('SIGKILL')
  expect((await say(sessionId, { prompt: 'do:say "on"' })).cost).toBeCloseTo(cost, 6)

  await expect.poll(() => children().length).toBeGreaterThan(1)
  for (const pid of children()) process.kill(pid, 'SIGKILL')
  await expect.poll(children).toEqual([])
  for (const id of [sessionId, 'new']) expect(replyOf(await say(id, { prompt: 'do:say "on"' }))).toBe('on')
})

test.each([
  ['kept open', 'hi', 'done'],
  ['at work', SLOW, 'delta'],
])('deleting a session that is %s leaves nothing to write it again', async (_, prompt, type) => {
  const turn = await stream('new', { prompt })
  await turn.waitFor({ type })
  const pid = pidOf(turn.sessionId)
  expect((await api.send('DELETE', `/api/session/${turn.sessionId}`)).body).toEqual({ ok: true })
  expect(isRunning({ pid })).toBe(false)
  expect(findTranscript(configDir, turn.sessionId)).toBeUndefined()
})

test('a rename outlasts the next turn', async () => {
  const { sessionId } = await say('new', { prompt: 'hi' })
  await api.send('PATCH', `/api/session/${sessionId}`, { title: 'Renamed' })
  await say(sessionId, { prompt: 'more' })
  expect((await api.get(`/api/session/${sessionId}`)).body.title).toBe('Renamed')
})

test('claude may be a wrapper script; a missing or broken one is named', async () => {
  const wrapper = join(rig.home, 'wrapper')
  const other = await rig.start({ env: { CLAUDE_PROXY_HOME: join(rig.home, 'other'), CLAUDE_PATH: wrapper } })
  const send = (id) => apiClient(other.url).post(`/api/session/${id}/message`, { cwd, prompt: 'hi' })
  expect(await send('new')).toMatchObject({ status: 502, body: { error: expect.stringContaining('CLAUDE_PATH') } })
  writeFileSync(wrapper, '#!/bin/sh\necho out of order >&2; exit 3\n', { mode: 0o755 })
  expect(await send('new')).toMatchObject({ status: 502, body: { error: expect.stringContaining('out of order') } })
  writeFileSync(wrapper, `#!/bin/sh\n${CLAUDE} "$@"\nexit $?\n`)
  const { sessionId } = (await send('new')).body
  expect((await send(sessionId)).status).toBe(200)
  await other.stop()
  expect(pidOf(sessionId)).toBeUndefined()
})

test('16 runs are the limit; they end with the app, and are idle after a restart', async () => {
  const turns = []
  while (turns.length < 16) {
    turns.push(await stream('new', { prompt: ASK }))
    await turns.at(-1).waitFor({ type: 'ask_user' })
  }
  expect(await post('new', { prompt: 'hi' })).toMatchObject({ status: 429, body: { error: /limit/ } })
  const pids = children()
  expect(await app.stop()).toEqual([0, null])
  expect(app.output()).not.toContain('Warning')
  expect(pids.filter((pid) => isRunning({ pid }))).toEqual([])
  const restarted = apiClient((await rig.start()).url)
  expect((await restarted.get(`/api/session/${turns[0].sessionId}`)).body.status).toBe('idle')
})
