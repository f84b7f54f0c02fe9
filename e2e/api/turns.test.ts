import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { isRunning } from '../../main/claude/live-sessions'
import { ASK, PNG, QUESTION, replyOf, SLOW, startProduct, TURN_TOKENS, tool, touch } from './product'

const { rig, api, cwd, post, say, stream, received } = await startProduct()
const dashboard = await api.peer()
const NO_SUCH_ID = '11111111-2222-4333-8444-555555555555'
const statusOf = async (sessionId) => (await api.get(`/api/session/${sessionId}`)).body.status

describe('blocking', () => {
  test('starts a session and continues it; cost and tokens are the turn’s own', async () => {
    const first = await say('new', { prompt: 'one' })
    expect(first).toMatchObject({ tokens: TURN_TOKENS, permissionDenials: [] })
    expect(first.cost).toBeGreaterThan(0)
    expect(first.messages).toEqual([
      {
        type: 'assistant',
        uuid: expect.any(String),
        session_id: first.sessionId,
        message: expect.objectContaining({ content: [{ type: 'text', text: 'echo: one' }] }),
        parent_tool_use_id: null,
      },
    ])
    // The second is taken by the same process, the third by a new one.
    for (const options of [{}, { maxTurns: 9 }]) {
      const next = await say(first.sessionId, { prompt: 'more', options })
      expect(next).toMatchObject({
        sessionId: first.sessionId,
        tokens: TURN_TOKENS,
        cost: expect.closeTo(first.cost, 6),
      })
      expect(JSON.stringify(received().messages)).toContain('echo: one')
    }
  })

  test('content wins over prompt, and an image reaches the model', async () => {
    const content = [
      { type: 'image', media_type: 'image/png', data: PNG.replace(/.{76}/, '$&\n') },
      { type: 'text', text: 'what is this' },
    ]
    expect(replyOf(await say('new', { prompt: 'unused', content, options: { model: null } }))).toContain('what is this')
    expect(received().messages.flatMap((message) => message.content)).toContainEqual(
      expect.objectContaining({ source: { type: 'base64', media_type: 'image/png', data: PNG } }),
    )
  })

  test('what would prompt is denied and listed, questions too', async () => {
    const { permissionDenials } = await say('new', { prompt: touch('denied') })
    expect(permissionDenials).toMatchObject([{ tool_name: 'Bash', tool_input: { command: 'touch denied' } }])
    expect(existsSync(join(cwd, 'denied'))).toBe(false)
    expect((await say('new', { prompt: ASK })).permissionDenials).toMatchObject([{ tool_name: 'AskUserQuestion' }])
  })

  test('a failed run is a 502 that names the cause, and the session goes on', async () => {
    const { status, body } = await post('new', { prompt: 'do:fail 400' })
    expect([status, body.error]).toEqual([502, expect.stringContaining('scripted 400')])
    expect(replyOf(await say(body.sessionId, { prompt: 'do:say "again"' }))).toBe('again')
  })

  test('a background subagent is waited for', async () => {
    const prompt = tool('Agent', { description: 'count', prompt: 'do:slow 3 100', run_in_background: true })
    const { messages, sessionId } = await say('new', { prompt })
    expect(JSON.stringify(messages.filter((message) => message.parent_tool_use_id))).toContain('line 3')
    expect(await statusOf(sessionId)).toBe('idle')
  })

  test('a background command ends with the run', async () => {
    const prompt = tool('Bash', { command: 'echo $$ > server.pid; exec sleep 1000', run_in_background: true })
    expect(JSON.stringify(await say('new', { prompt, bypassPermissions: true }))).toContain('running in background')
    await expect.poll(() => isRunning({ pid: Number(readFileSync(join(cwd, 'server.pid'))) })).toBe(false)
  })

  test('/clear answers with the new session', async () => {
    const { sessionId } = await say('new', { prompt: 'before' })
    const cleared = await say(sessionId, { prompt: '/clear' })
    expect(cleared.sessionId).not.toBe(sessionId)
    await say(sessionId, { prompt: 'after' })
    expect(JSON.stringify(received().messages)).toContain('echo: before')
  })

  test.each([
    ['new', { prompt: ' ' }, 400, 'empty'],
    ['new', { prompt: 'hi', cwd: null }, 400, '`cwd`'],
    ['new', { prompt: 'hi', allowedTools: ['Read'] }, 400, 'inside `options`'],
    ['new', { prompt: 'hi', cwd: '.' }, 400, 'must start with / or ~'],
    ['new', { prompt: 'hi', cwd: '~/nowhere' }, 400, 'does not exist'],
    ['new', { prompt: 'hi', bypassPermissions: 'false' }, 400, '`bypassPermissions`'],
    ['new', { prompt: 'hi', options: { effort: 'huge' } }, 400, '`options.effort`'],
    ['new', { prompt: 'hi', options: { env: { A: '\0' } } }, 400, 'NUL'],
    ['new', { content: [{ type: 'image', media_type: 'text/html', data: PNG }] }, 400, 'media_type'],
    ['new', { content: [{ type: 'image', media_type: 'image/png', data: 'data:,' }] }, 400, 'base64'],
    [NO_SUCH_ID, { prompt: 'hi' }, 404, 'no session'],
    ['..%2F..%2Fsettings', { prompt: 'hi' }, 404, 'no session'],
  ])('%s %j is refused with %i, streaming or not', async (id, body, status, cause) => {
    expect(await post(id, body)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } })
    await expect(stream(id, body)).rejects.toThrow(`${status}: {"error"`)
  })

  test('a body may have 32 MiB', async () => {
    const padded = (mebibytes) => post(NO_SUCH_ID, { prompt: 'x'.repeat(mebibytes * 2 ** 20) })
    expect((await padded(31)).status).toBe(404)
    const tooLarge = await api.post('/api/session/new/message', undefined, { 'content-length': 33 * 2 ** 20 })
    expect(tooLarge).toMatchObject({ status: 413, body: { error: expect.stringContaining('32 MiB') } })
  })
})

describe('streaming', () => {
  test('session comes first and done last, with deltas and messages between', async () => {
    const accept = { query: '', headers: { accept: 'text/event-stream' } }
    const events = await (await api.stream('new', { cwd, prompt: 'do:slow 2 1' }, accept)).ended
    const { sessionId } = events[0].data
    expect(events).toMatchObject([
      { type: 'session' },
      { type: 'delta', data: { text: 'line 1\n' } },
      { type: 'delta', data: { text: 'line 2\n' } },
      { type: 'message', data: { type: 'assistant', session_id: sessionId } },
      { type: 'done', data: { sessionId, tokens: TURN_TOKENS } },
    ])
  })

  test('a failure is an error event, then done', async () => {
    const events = await (await stream('new', { prompt: 'do:fail 400' })).ended
    expect(events.slice(-2)).toMatchObject([{ type: 'error', data: { message: /scripted 400/ } }, { type: 'done' }])
  })

  test.each([false, true])('a question waits for its answer (bypass: %s)', async (bypassPermissions) => {
    const turn = await stream('new', { prompt: ASK, bypassPermissions })
    expect((await turn.waitFor({ type: 'ask_user' })).data.questions).toEqual([QUESTION])
    expect((await turn.resolve({})).status).toBe(400)
    expect((await turn.resolve({ answers: { other: 'Blue' } })).status).toBe(400)
    expect((await turn.resolve({ answers: { 'Which colour?': 'Blue' } })).body).toEqual({ ok: true })
    await turn.waitFor({ type: 'delta', data: { text: /tool said.*Blue/ } })
    await turn.ended
    expect((await turn.resolve({ answers: { 'Which colour?': 'Blue' } })).status).toBe(409)
  })

  test('a permission is answered by its id alone', async () => {
    const turn = await stream('new', { prompt: touch('asked') })
    const { promptId, tool } = (await turn.waitFor({ type: 'permission' })).data
    expect(tool).toEqual({ name: 'Bash', input: { command: 'touch asked' } })
    expect((await turn.resolve({ decision: 'allow' })).status).toBe(400)
    expect((await turn.resolve({ answers: {}, decision: 'allow' })).status).toBe(409)
    expect((await turn.resolve({ promptId: 'other', decision: 'allow' })).status).toBe(409)
    await turn.resolve({ promptId, decision: 'deny', message: 'not today' })
    expect(JSON.stringify(await turn.ended)).toContain('tool said: not today')
    expect(existsSync(join(cwd, 'asked'))).toBe(false)
  })

  test('the dashboard sees a run and answers its parallel prompts one by one', async () => {
    const outside = ['a', 'b'].map((name) => ['Read', { file_path: join(rig.home, `outside-${name}`) }])
    const turn = await stream('new', { prompt: `do:tools ${JSON.stringify(outside)}` })
    const { sessionId } = turn
    for (const name of [/outside-a/, /outside-b/]) {
      const { run } = await dashboard.waitFor({ type: 'run', run: { sessionId, prompt: { tool: name } } })
      expect(run).toMatchObject({ origin: 'api', cwd, status: 'waiting' })
      expect((await dashboard.call('sync_state')).runs).toEqual([run])
      await dashboard.call('answer', { promptId: run.prompt.promptId, decision: 'allow' })
    }
    await turn.ended
    expect(turn.all({ type: 'permission' })).toHaveLength(2)
    await dashboard.waitFor({ type: 'run_closed', sessionId })
  })

  test('a background subagent can still ask', async () => {
    const prompt = tool('Agent', { description: 'x', prompt: touch('by-agent'), run_in_background: true })
    const turn = await stream('new', { prompt })
    const { promptId } = (await turn.waitFor({ type: 'permission' })).data
    await turn.waitFor({ type: 'delta', data: { text: /tool said/ } })
    await turn.resolve({ promptId, decision: 'allow' })
    expect((await turn.ended).at(-1).type).toBe('done')
    expect(existsSync(join(cwd, 'by-agent'))).toBe(true)
  })

  test('a client that disconnects does not stop the run', async () => {
    const turn = await stream('new', { prompt: touch('after-leaving') })
    const { promptId } = (await turn.waitFor({ type: 'permission' })).data
    turn.response.destroy()
    await turn.resolve({ promptId, decision: 'allow' })
    await dashboard.waitFor({ type: 'run_closed', sessionId: turn.sessionId })
    expect(existsSync(join(cwd, 'after-leaving'))).toBe(true)
  })
})

describe('abort', () => {
  test.each([
    ['at once', SLOW, 'session'],
    ['mid-reply', SLOW, 'delta'],
    ['at a prompt', touch('aborted'), 'permission'],
  ])('%s ends the stream and frees the session', async (_, prompt, type) => {
    const turn = await stream('new', { prompt })
    await turn.waitFor({ type })
    expect(await statusOf(turn.sessionId)).toBe('busy')
    expect((await post(turn.sessionId, { prompt: 'second' })).status).toBe(409)
    expect((await turn.abort()).body).toEqual({ ok: true })
    expect(await statusOf(turn.sessionId)).toBe('idle')
    expect((await turn.ended).slice(-2)).toMatchObject([{ data: { message: 'aborted' } }, { type: 'done' }])
    expect((await turn.abort()).status).toBe(409)
    expect(replyOf(await say(turn.sessionId, { prompt: 'do:say "back"' }))).toBe('back')
    expect(existsSync(join(cwd, 'aborted'))).toBe(false)
  })

  test('abort_run stops a run from the dashboard', async () => {
    const turn = await stream('new', { prompt: SLOW })
    await dashboard.call('abort_run', { sessionId: turn.sessionId })
    await turn.waitFor({ type: 'error', data: { message: 'aborted' } })
    expect((await dashboard.send('abort_run', { sessionId: turn.sessionId })).code).toBe('not_found')
    expect((await api.post(`/api/session/${NO_SUCH_ID}/abort`)).status).toBe(404)
  })

  test('of two messages at once, one runs', async () => {
    const { sessionId } = await say('new', { prompt: 'hi' })
    const answers = await Promise.all([1, 2].map(() => post(sessionId, { prompt: 'do:slow 5 100' })))
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409])
  })
})
