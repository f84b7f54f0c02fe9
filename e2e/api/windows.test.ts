import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ASK, PNG, replyOf, SLOW, startProduct, TURN_TOKENS, touch } from './product'

const UNANSWERED = 'the model never answers this'
const { app, api, cwd, post, say, stream, received } = await startProduct({
  reply: ({ messages }) => (JSON.stringify(messages).includes(UNANSWERED) ? new Promise(() => {}) : undefined),
})
const dashboard = await api.peer()
const first = await say('new', { prompt: 'from the API' })
const { sessionId } = first
const { windowId } = await dashboard.openWindow({ cwd, resumeSessionId: sessionId })
const statusOf = async () => (await api.get(`/api/session/${sessionId}`)).body.status

test("a session of the API's goes on in a window, which then gets its messages", async () => {
  const answer = await say(sessionId, { prompt: 'do:say "in the window"' })
  expect(answer).toMatchObject({ sessionId, tokens: TURN_TOKENS, permissionDenials: [] })
  expect(answer.messages.map(Object.keys)).toEqual(first.messages.map(Object.keys))
  expect(replyOf(answer)).toBe('in the window')
  expect(JSON.stringify(received().messages)).toContain('echo: from the API')
  await dashboard.waitFor({ type: 'message', windowId, message: { role: 'assistant', blocks: /in the window/ } })
  expect((await say(sessionId, { prompt: 'again' })).cost).toBeCloseTo(first.cost, 6)
})

test('it streams the same events', async () => {
  const turn = await stream(sessionId, { prompt: 'do:slow 4 200' })
  const events = await turn.ended
  expect([...new Set(events.map(({ type }) => type))]).toEqual(['session', 'delta', 'message', 'done'])
  expect(events[1].data.text).toContain('line 1')
})

test('an image reaches the model', async () => {
  const content = [
    { type: 'text', text: 'look' },
    { type: 'image', media_type: 'image/png', data: PNG },
  ]
  await say(sessionId, { content })
  expect(JSON.stringify(received().messages)).toContain(PNG)
})

test('questions and permissions are resolved as in a run', async () => {
  const asking = await stream(sessionId, { prompt: ASK })
  await asking.waitFor({ type: 'ask_user' })
  await asking.resolve({ answers: { 'Which colour?': 'Blue' } })
  expect(JSON.stringify(await asking.ended)).toMatch(/tool said: [^}]*Blue/)

  const touching = await stream(sessionId, { prompt: touch('allowed') })
  const { promptId } = (await touching.waitFor({ type: 'permission', data: { tool: { name: 'Bash' } } })).data
  const { status, body } = await post(sessionId, { prompt: 'meanwhile' })
  expect([status, body.error]).toEqual([409, expect.stringContaining('waits at "Allow Bash?"')])
  await touching.resolve({ promptId, decision: 'allow' })
  expect((await touching.ended).at(-1).data).toMatchObject({
    tokens: { input: 2 * TURN_TOKENS.input },
    cost: expect.closeTo(2 * first.cost, 6),
  })
  expect(existsSync(join(cwd, 'allowed'))).toBe(true)
})

test('in blocking mode, what would prompt is denied and listed', async () => {
  const { permissionDenials } = await say(sessionId, { prompt: touch('denied') })
  expect(permissionDenials).toEqual([
    { tool_name: 'Bash', tool_use_id: expect.stringMatching(/^toolu_/), tool_input: { command: 'touch denied' } },
  ])
  expect(existsSync(join(cwd, 'denied'))).toBe(false)
})

test('what a window cannot do is refused', async () => {
  for (const body of [{ options: { model: 'haiku' } }, { bypassPermissions: true }, { prompt: '/clear' }]) {
    const { status, body: answer } = await post(sessionId, { prompt: 'hi', ...body })
    expect([status, answer.error]).toEqual([400, expect.stringContaining('cannot take')])
  }
  expect((await api.send('DELETE', `/api/session/${sessionId}`)).status).toBe(409)
})

test.each(['delta', 'session'])('abort after %s stops the turn', async (type) => {
  const turn = await stream(sessionId, { prompt: SLOW })
  await turn.waitFor({ type })
  expect((await post(sessionId, { prompt: 'second' })).status).toBe(409)
  expect((await turn.abort()).status).toBe(200)
  expect((await turn.ended).slice(-2)).toMatchObject([{ data: { message: 'aborted' } }, { type: 'done' }])
  expect(await statusOf()).toBe('idle')
  expect((await turn.abort()).status).toBe(409)
  expect(replyOf(await say(sessionId, { prompt: 'do:say "back"' }))).toBe('back')
})

test('a turn begun at the desk shows as busy, and can be aborted', async () => {
  const writing = dashboard.next({ type: 'message_delta' })
  await dashboard.call('send_message', { windowId, text: SLOW })
  await writing
  expect(await statusOf()).toBe('busy')
  expect((await post(sessionId, { prompt: 'second' })).status).toBe(409)
  await api.post(`/api/session/${sessionId}/abort`)
  await expect.poll(statusOf).toBe('idle')
})

test('a turn that someone else stops before its first word is a 502', async () => {
  const answer = post(sessionId, { prompt: UNANSWERED })
  await expect.poll(() => JSON.stringify(received().messages)).toContain(UNANSWERED)
  await dashboard.call('interrupt', { windowId })
  expect(await answer).toMatchObject({ status: 502, body: { error: 'aborted', messages: [] } })
})

test('a failed turn is a 502', async () => {
  const { status, body } = await post(sessionId, { prompt: 'do:fail 400' })
  expect([status, body.error]).toEqual([502, expect.stringContaining('scripted 400')])
})

test('closing the window ends the stream, and the API carries the session on', async () => {
  const turn = await stream(sessionId, { prompt: SLOW })
  await turn.waitFor({ type: 'delta' })
  await dashboard.call('kill_window', { windowId })
  expect((await turn.ended).slice(-2)).toMatchObject([{ type: 'error' }, { type: 'done' }])
  await say(sessionId, { prompt: 'do:say "on"' })
  expect(JSON.stringify(received().messages)).toContain('in the window')
})

test('a window that has no transcript yet takes a message', async () => {
  const window = await dashboard.openWindow({ cwd })
  expect((await api.get(`/api/session/${window.sessionId}/message`)).body).toEqual([])
  expect(replyOf(await say(window.sessionId, { prompt: 'hello' }))).toBe('echo: hello')
})

test('no window opens on a session that a run is at work in', async () => {
  const turn = await stream('new', { prompt: SLOW })
  await turn.waitFor({ type: 'delta' })
  expect((await dashboard.send('create_window', { cwd, resumeSessionId: turn.sessionId })).code).toBe('session_busy')
  await turn.abort()
})

test('quitting tells each caller that its turn is over', async () => {
  const window = await dashboard.openWindow({ cwd })
  const inWindow = await stream(window.sessionId, { prompt: SLOW })
  const run = await stream('new', { prompt: SLOW })
  await Promise.all([inWindow, run].map((turn) => turn.waitFor({ type: 'delta' })))
  const blocking = post('new', { prompt: UNANSWERED })
  await expect.poll(() => JSON.stringify(received().messages)).toContain(UNANSWERED)
  await app.stop()
  const endsWith = (message) => [{ type: 'error', data: { message } }, { type: 'done' }]
  expect((await inWindow.ended).slice(-2)).toMatchObject(endsWith(expect.stringContaining('has quit')))
  expect((await run.ended).slice(-2)).toMatchObject(endsWith('aborted'))
  expect(await blocking).toMatchObject({ status: 502, body: { error: 'aborted' } })
})
