import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { apiClient } from '../api/client'
import { createRig } from '../rig'

const rig = await createRig()
afterAll(() => rig.close())
const cwd = rig.folder()
const api = apiClient((await rig.start()).url)
const peer = await api.peer()
const base64 = (text) => Buffer.from(text).toString('base64')

test("a window's session is empty before its first prompt, and cannot be deleted until the window is closed", async () => {
  const { windowId, sessionId } = await peer.openWindow({ cwd })
  expect((await peer.call('get_messages', { sessionId })).messages).toEqual([])
  await peer.call('follow_session', { sessionId })
  const { url, name } = await peer.call('upload_file', { name: 'my notes.txt', data: base64('uploaded') })
  await peer.call('send_message', { windowId, text: 'hello', files: [{ url, name }] })
  const { message } = await peer.waitFor({ type: 'session_message', message: { role: 'user' } })
  expect((await peer.call('get_messages', { sessionId })).messages[0]).toEqual(message)

  const [attached] = /\/tmp\/\S+my_notes\.txt/.exec(message.blocks[0].text)
  writeFileSync(join(cwd, 'a.md'), 'inside')
  expect(await peer.send('read_file', { windowId, path: attached })).toMatchObject({ data: base64('uploaded') })
  expect(await peer.send('read_file', { windowId, path: '~/code/app/a.md' })).toMatchObject({ data: base64('inside') })
  expect(await peer.send('read_file', { windowId, path: '~/.claude.json' })).toMatchObject({ code: 'forbidden' })

  expect(await peer.send('delete_session', { sessionId })).toMatchObject({ code: 'session_busy' })
  await peer.call('kill_window', { windowId })
  await expect.poll(() => peer.send('delete_session', { sessionId })).toMatchObject({ type: 'ok' })
})

test('deleting a session stops its API run first', async () => {
  const stream = await api.stream('new', { cwd, prompt: 'do:slow 1000 100' })
  const { sessionId } = (await stream.waitFor({ type: 'session' })).data
  await stream.waitFor({ type: 'delta' })
  await peer.call('delete_session', { sessionId })
  expect((await stream.ended).at(-1).type).toBe('done')
  expect(existsSync(join(rig.home, '.claude/projects', cwd.replace(/\W/g, '-'), `${sessionId}.jsonl`))).toBe(false)
})

test('the file commands work on a linked project', async () => {
  const folder = rig.folder('linked')
  const about = { cwd: '~/code/linked' }
  mkdirSync(join(folder, '.claude/commands'), { recursive: true })
  writeFileSync(join(folder, '.claude/commands/ship.md'), 'Ships it')
  writeFileSync(join(folder, 'main.rs'), 'fn main() {}\n')
  const { project } = await peer.call('link_project', about)
  expect((await peer.call('list_projects')).projects[0]).toEqual(project)
  expect(await peer.call('list_directories')).toMatchObject({
    path: rig.home,
    recent: expect.arrayContaining([folder]),
  })
  expect((await peer.call('list_files', about)).entries).toEqual([
    { name: 'main.rs', path: '/main.rs', type: 'file', size: 13 },
  ])
  expect((await peer.call('read_project_file', { ...about, path: '/main.rs' })).mediaType).toBe('text/plain')
  expect((await peer.call('find_files', { ...about, query: 'main' })).paths).toEqual(['main.rs'])
  expect((await peer.call('list_slash_commands', about)).commands).toEqual([{ name: 'ship', description: 'Ships it' }])
  expect(await peer.call('git_status', about)).toMatchObject({ isRepository: false, changes: [] })
  execFileSync('git', ['init', '-q'], { cwd: folder, env: rig.env })
  expect((await peer.call('git_status', about)).changes).toContainEqual({ path: 'main.rs', status: 'untracked' })
  expect((await peer.call('git_diff', { ...about, path: 'main.rs' })).patch).toContain('+fn main() {}')
})
