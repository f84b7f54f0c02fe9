// The routes and protocol commands that wait for neither Claude nor a backend, on the corpus of e2e/rig/corpus.mjs and a git
// checkout of 5,000 files. It shows the worst gap: each is held to 100 ms, past which an answer no longer feels instant.
//
// Each figure is the median of five, from sending until the client has parsed the answer, once the index is complete.
// A whole session is held to the SDK's `getSessionMessages` behind a bare server instead, until the last byte.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { apiClient } from '../api/client'
import { API_TOKEN, createRig, ROOT } from '../rig'
import { serveSdk } from '../rig/sdk-server'
import { median, repeat, time } from '../rig/timing'

const INSTANT_MS = 100
const REPEATS = 5
const MEBIBYTE = 2 ** 20

function makeCheckout(cwd, env, files) {
  for (let n = 0; n < files; n++) {
    const folder = join(cwd, `part${n % 20}`, `module${n % 400}`)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `file${n}.ts`), `export const value = ${n}\n`)
  }
  writeFileSync(join(cwd, 'notes.txt'), 'a line of notes\n'.repeat(MEBIBYTE / 16))
  writeFileSync(join(cwd, 'photo.png'), Buffer.alloc(5 * MEBIBYTE))
  const git = (...args) => execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@a', ...args], { cwd, env })
  for (const args of ['init -q', 'add .', 'commit -qm first']) git(...args.split(' '))
  writeFileSync(join(cwd, 'part0/module0/file0.ts'), 'changed\n')
}

async function listWork(api, corpus, cwd) {
  const peer = await api.peer()
  const { sessionId } = corpus.big
  const idOf = async (cwd) => (await api.post('/api/project/link', { cwd })).body.id
  const project = await idOf(cwd)
  const fullest = await idOf(corpus.projects.toSorted((a, b) => b.sessions - a.sessions)[0].cwd)
  const { sessions } = await peer.call('list_sessions')
  const doomed = sessions.map(({ id }) => id).filter((id) => id !== sessionId)
  const { windowId } = await peer.openWindow({ cwd: dirname(cwd) })
  const messageId = (await peer.call('get_messages', { sessionId, limit: 500 })).messages[0].id

  const route = (name, path, body) => [
    name,
    async () => {
      const [method, pattern] = name.split(' ')
      const answer = await api.send(method, `/api${pattern.replace(':id', () => path?.() ?? '')}`, body)
      if (answer.status !== 200) throw new Error(`${name}: ${answer.body.error}`)
    },
  ]
  const command = (name, fields) => [name, () => peer.call(name.split(' ')[0], fields).then(() => peer.events.pop())]
  const inProject = (name) => route(name, () => project)
  const inSession = (name, body) => route(name, () => sessionId, body)
  return [
    route('GET /health'),
    route('GET /project'),
    route('POST /project/link', undefined, { cwd }),
    route('GET /project/:id/session', () => fullest),
    inProject('GET /project/:id/tree'),
    inProject('GET /project/:id/file?path=/notes.txt (1 MiB)'),
    inProject('GET /project/:id/file/raw?path=/photo.png (5 MiB)'),
    route('GET /fs/dirs'),
    inSession('GET /session/:id'),
    inSession('GET /session/:id/message?offset=-50'),
    inSession('GET /session/:id/message?offset=0&limit=50'),
    inSession('PATCH /session/:id', { title: 'Renamed' }),
    route('DELETE /session/:id', () => doomed.pop()),
    route('GET /search?q=deadlock'),
    route('POST /sign-in', undefined, { token: API_TOKEN }),
    route('POST /sign-in-links'),
    route('GET /browsers'),
    [
      '/terminal, until the first output',
      () =>
        new Promise((resolve, reject) => {
          const prepare = (socket) => once(socket, 'message').then(() => resolve(socket.close()), reject)
          api.socket('/api/terminal', { prepare }).catch(reject)
        }),
    ],
    ...['sync_state', 'get_settings', 'list_projects', 'list_sessions', 'list_directories'].map((name) =>
      command(name),
    ),
    ...['link_project', 'list_files', 'git_status', 'list_slash_commands'].map((name) => command(name, { cwd })),
    ...['get_session', 'get_messages', 'follow_session', 'unfollow_session'].map((name) =>
      command(name, { sessionId }),
    ),
    command('get_messages around a message', { sessionId, around: messageId }),
    command('get_block', { sessionId, messageId, index: 0 }),
    command('rename_session', { sessionId, title: 'Renamed again' }),
    command('search', { query: 'deadlock' }),
    command('find_files', { cwd, query: 'mod12file' }),
    command('git_diff', { cwd, path: 'part0/module0/file0.ts' }),
    command('read_project_file (5 MiB)', { cwd, path: '/photo.png' }),
    command('upload_file (5 MiB)', { name: 'photo.png', data: Buffer.alloc(5 * MEBIBYTE).toString('base64') }),
    command('read_file (1 MiB)', { windowId, path: 'app/notes.txt' }),
    command('open_shell', { streamId: 'shell', cwd, cols: 80, rows: 24 }),
    command('terminal_input', { streamId: 'shell', data: ' ' }),
    command('terminal_resize', { streamId: 'shell', cols: 100, rows: 30 }),
    command('open_mirror', { streamId: 'mirror', windowId }),
    command('request_screenshot', { windowId }),
    command('rename_window', { windowId, name: 'Renamed' }),
    command('send_key', { windowId, key: 'Left' }),
    command('get_attach_command', { windowId }),
    command('update_settings', { notifications: false }),
    ...['get_api_access', 'create_sign_in_link'].map((name) => command(name)),
  ]
}

/** Not at the large scale, where the SDK's answer is longer than a string can be. */
async function wholeSession(rig, url, { sessionId }) {
  const sdk = await serveSdk(
    rig,
    `async (_, reply) => reply.end(JSON.stringify(await sdk.getSessionMessages('${sessionId}')))`,
  )
  const headers = { authorization: `Bearer ${API_TOKEN}` }
  const download = (origin) =>
    time(async () => {
      const { ok, body } = await fetch(`${origin}/api/session/${sessionId}/message`, { headers })
      if (!ok) throw new Error(`${origin} did not give the session.`)
      await body.pipeTo(new WritableStream())
    })
  const [ours, baseline] = [await download(url), await download(sdk.url)]
  await sdk.stop()
  const name = 'GET /session/:id/message, all of the largest, first time'
  return { name, unit: 'ms', ours, baseline, baselineName: 'getSessionMessages', target: 1 }
}

export default async function routes({ scale }) {
  const rig = await createRig()
  try {
    const corpus = JSON.parse(execFileSync(process.execPath, [join(ROOT, 'e2e/rig/corpus.mjs'), rig.home, `${scale}`]))
    const cwd = rig.folder()
    makeCheckout(cwd, rig.env, 5000 * scale)
    execFileSync('sync')
    const { url } = await rig.start()
    const api = apiClient(url)
    while ((await api.get('/api/search?q=the')).headers['x-index-complete'] !== 'true') await sleep(250)
    const rows = scale > 1 ? [] : [await wholeSession(rig, url, corpus.big)]
    for (const [name, work] of await listWork(api, corpus, cwd)) {
      const ours = median(await repeat(REPEATS, () => time(work)))
      rows.push({ name, unit: 'ms', ours, baseline: INSTANT_MS, baselineName: 'limit', target: 1 })
    }
    return rows
  } finally {
    await rig.close()
  }
}
