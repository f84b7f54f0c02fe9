import { randomUUID } from 'node:crypto'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { textOf } from '../../main/claude/records'
import { apiClient } from '../api/client'
import { createRig } from '../rig'
import { openTerminal, sdk } from './recording'

const rig = await createRig({ claudeSettings: { permissions: { defaultMode: 'default', allow: ['Bash', 'Agent'] } } })
afterAll(() => rig.close())
const cwd = rig.folder()
const api = apiClient((await rig.start()).url)
const peer = await api.peer()

async function expectSameAsSdk(id) {
  const expected = (await sdk(rig, 'getSessionMessages', id)).map((message) => {
    const fields = ['type', 'uuid', 'session_id', 'message', 'parent_tool_use_id', 'parent_agent_id', 'timestamp']
    return Object.fromEntries(fields.map((field) => [field, message[field]]))
  })
  const ours = async (query) => (await api.get(`/api/session/${id}/message${query}`)).body
  expect(expected.length).toBeGreaterThan(2)
  expect(await ours('?offset=-3')).toEqual(expected.slice(-3))
  expect(await ours('')).toEqual(expected)
  expect(await ours('?offset=1&limit=2')).toEqual(expected.slice(1, 3))
}

/** What the user typed, and each compaction, by paging back to the start. */
async function scrollBack(sessionId, before) {
  const page = await peer.call('get_messages', { sessionId, before, limit: 3 })
  const typed = page.messages
    .filter(({ role, kind, blocks }) => role === 'user' && kind !== 'command_output' && blocks[0].type === 'text')
    .map(({ kind, blocks }) => (kind === 'compaction' ? kind : textOf(blocks).split(' ')[0]))
  return [...(page.before ? await scrollBack(sessionId, page.before) : []), ...typed]
}

test('history equals the SDK through parallel calls, a subagent, a queued prompt, rewinds and compactions', async () => {
  const terminal = await openTerminal(rig, cwd)
  const { id } = terminal
  const read = (name) => ['Read', { file_path: join(cwd, name) }]
  for (const name of ['a', 'b']) writeFileSync(join(cwd, name), name)
  await terminal.turn('first')
  await terminal.turn(`do:tools ${JSON.stringify([read('a'), ['Bash', { command: 'echo hi' }], read('b')])}`)
  await terminal.turn('do:tool Agent {"description":"sub","prompt":"sub task","subagent_type":"general-purpose"}')
  await terminal.wrote(/"kind":"task-notification".*"turn_duration"/s)
  await terminal.turn('do:tool Bash {"command":"touch started; until [ -e go ]; do sleep 0.1; done"}', async () => {
    await expect.poll(() => existsSync(join(cwd, 'started'))).toBe(true)
    await terminal.type('queued')
    await terminal.wrote(/"content":"queued"/)
    writeFileSync(join(cwd, 'go'), '')
  })
  await terminal.turn('rewound')
  await terminal.rewind('rewound', 'Restore conversation')
  await terminal.turn('instead')
  await expectSameAsSdk(id)

  await terminal.type('/compact')
  await terminal.wrote(/Compacted/)
  await expectSameAsSdk(id)
  for (const prompt of ['alpha', 'beta', 'gamma']) await terminal.turn(prompt)
  await expectSameAsSdk(id)
  await terminal.rewind('beta', 'Summarize up to here')
  await terminal.turn('delta')
  await expectSameAsSdk(id)
  await terminal.rewind('delta', 'Summarize from here')
  await terminal.turn('epsilon')
  await terminal.exit()
  await expectSameAsSdk(id)
  expect((await scrollBack(id)).join(' ')).toBe(
    'first do:tools do:tool do:tool queued instead compaction /compact alpha beta gamma compaction delta compaction epsilon',
  )

  const forkId = randomUUID()
  const fork = await openTerminal(rig, cwd, {
    id: forkId,
    args: ['--resume', id, '--fork-session', '--session-id', forkId],
  })
  await fork.turn('forked')
  await fork.exit()
  await expectSameAsSdk(forkId)
  expect((await scrollBack(forkId)).slice(-2)).toEqual(['epsilon', 'forked'])

  const listed = (await sdk(rig, 'listSessions')).map(
    ({ sessionId, summary, cwd, lastModified, createdAt, gitBranch }) => ({
      id: sessionId,
      title: summary,
      cwd,
      lastModified,
      createdAt,
      gitBranch,
    }),
  )
  expect((await peer.call('list_sessions')).sessions).toEqual(listed)
})

test('a session in another terminal can be followed, and deleted only once it has ended', async () => {
  const terminal = await openTerminal(rig, cwd)
  const about = { sessionId: terminal.id }
  await terminal.turn('before')
  const witness = await api.peer()
  for (const client of [peer, peer, witness]) await client.call('follow_session', about)
  await peer.call('unfollow_session', about)
  await terminal.turn('heard')
  await peer.waitFor({ type: 'session_message', message: /echo: heard/ })
  await peer.call('unfollow_session', about)
  await terminal.turn('unheard')
  await witness.waitFor({ type: 'session_message', message: /echo: unheard/ })

  expect(await peer.send('delete_session', about)).toMatchObject({ code: 'session_busy' })
  const followed = peer.all({ type: 'session_message' }).map(({ message }) => textOf(message.blocks))
  expect(followed).toEqual(['heard', 'echo: heard'])
  await terminal.exit()
  await peer.call('delete_session', about)
  expect(existsSync(terminal.path)).toBe(false)
  for (const type of ['get_messages', 'get_session', 'follow_session', 'delete_session']) {
    await expect.poll(() => peer.send(type, about)).toMatchObject({ code: 'not_found' })
  }
})

test('`claude --resume` shows a new title', async () => {
  const terminal = await openTerminal(rig, cwd)
  await terminal.turn('to be renamed')
  await terminal.exit()
  await peer.call('rename_session', { sessionId: terminal.id, title: 'Новое имя' })
  await openTerminal(rig, cwd, { args: ['--resume'], ready: /Новое имя/ })
  expect(await sdk(rig, 'getSessionInfo', terminal.id)).toMatchObject({ summary: 'Новое имя' })
})
