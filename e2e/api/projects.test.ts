import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { encodeCwd, findTranscript } from '../../main/claude/paths'
import { PNG, startProduct } from './product'

const { rig, api, cwd, say } = await startProduct()
const { sessionId } = await say('new', { prompt: 'find the ошибка' })
await say(sessionId, { prompt: 'second' })
const project = `/api/project/${encodeCwd(cwd)}`
const session = `/api/session/${sessionId}`

const files = {
  'src/deep/a.ts': 'héllo',
  'b.txt': 'b',
  'dot.png': Buffer.from(PNG, 'base64'),
  'page.html': '<script>alert(1)</script>',
  'code.js': 'alert(1)',
  'large.txt': 'x'.repeat(2 ** 20 + 1),
  'huge.bin': Buffer.alloc(20 * 2 ** 20 + 1),
  '.env': '',
  'node_modules/x.js': '',
  '../../secret': 'secret',
}
for (const [name, contents] of Object.entries(files)) {
  mkdirSync(dirname(join(cwd, name)), { recursive: true })
  writeFileSync(join(cwd, name), contents)
}
symlinkSync(rig.home, join(cwd, '.out'))

describe('projects', () => {
  test('are listed with their sessions', async () => {
    const time = expect.any(Number)
    expect((await api.get('/api/project')).body).toEqual([
      { id: encodeCwd(cwd), cwd, sessionCount: 1, updatedAt: time },
    ])
    expect((await api.get(`${project}/session`)).body).toMatchObject([
      { id: sessionId, title: expect.any(String), cwd, status: 'idle', lastModified: time, createdAt: time },
    ])
  })

  test('are linked once, however long their path', async () => {
    const deep = rig.folder(`${'long '.repeat(30)}/проект`)
    const link = () => api.post('/api/project/link', `\uFEFF${JSON.stringify({ cwd: deep })}`)
    const { body } = await link()
    expect(body).toEqual({ ok: true, id: encodeCwd(deep), cwd: deep })
    expect((await link()).body).toEqual(body)
    expect((await api.get(`/api/project/${body.id}/session`)).body).toEqual([])
    for (const bad of [undefined, {}, { cwd: '.' }, { cwd: '~/nowhere' }, { cwd: join(cwd, 'b.txt') }]) {
      expect((await api.post('/api/project/link', bad)).status).toBe(400)
    }
  })
})

describe('files', () => {
  test('may be named in full, inside the project only', async () => {
    const read = (path) => api.get(`${project}/file?path=${join(cwd, path)}`)
    expect((await read('b.txt')).body.content).toBe('b')
    expect((await read('.out/secret')).status).toBe(403)
    expect((await read('../../secret')).status).toBe(404)
  })

  test('the tree has folders first, to a depth', async () => {
    const { body } = await api.get(`${project}/tree`)
    expect(body.map(({ name }) => name).join(' ')).toBe('src b.txt code.js dot.png huge.bin large.txt page.html')
    expect(body[0].children[0].children).toEqual([{ name: 'a.ts', path: '/src/deep/a.ts', type: 'file', size: 6 }])
    expect((await api.get(`${project}/tree?path=/src&depth=1`)).body).toEqual([
      { name: 'deep', path: '/src/deep', type: 'dir', children: [] },
    ])
  })

  test('are read as text or as bytes, never as script', async () => {
    const path = '/src/deep/a.ts'
    expect((await api.get(`${project}/file?path=${path}`)).body).toEqual({ path, content: 'héllo', size: 6 })
    const raw = (name) => api.get(`${project}/file/raw?path=/${name}`)
    expect(await raw('dot.png')).toMatchObject({ bytes: files['dot.png'], headers: { 'content-type': 'image/png' } })
    const { headers } = await raw('page.html')
    expect([headers['content-security-policy'], headers['x-content-type-options']]).toEqual([
      "sandbox; default-src 'none'",
      'nosniff',
    ])
    expect((await raw('code.js')).headers['content-type']).toMatch(/^text\/plain/)
  })

  test('folders are listed, from home by default', async () => {
    expect((await api.get('/api/fs/dirs')).body.path).toBe(rig.home)
    expect((await api.get('/api/fs/dirs?path=~/code/app/src')).body).toEqual({
      path: join(cwd, 'src'),
      dirs: [{ name: 'deep', path: join(cwd, 'src/deep') }],
    })
  })
})

describe('sessions', () => {
  const texts = async (query) =>
    (await api.get(`${session}/message${query}`)).body.map(({ message }) => message.content[0].text ?? message.content)

  test('messages are paged from either end, past a corrupt line', async () => {
    appendFileSync(findTranscript(join(rig.home, '.claude'), sessionId), '{"type":"user","mess\n')
    expect(await texts('')).toEqual(['find the ошибка', 'echo: find the ошибка', 'second', 'echo: second'])
    expect(await texts('?offset=1&limit=1')).toEqual(['echo: find the ошибка'])
    expect(await texts('?offset=-2&limit=')).toEqual(['second', 'echo: second'])
    expect(await texts('?offset=9')).toEqual([])
  })

  test('are renamed', async () => {
    expect((await api.send('PATCH', session, { title: ' A name ' })).body).toEqual({ ok: true })
    expect((await api.get(session)).body).toMatchObject({ id: sessionId, title: 'A name', cwd, status: 'idle' })
    expect((await api.get(session)).body).not.toHaveProperty('path')
    expect((await api.send('PATCH', session, { title: ' ' })).status).toBe(400)
  })

  test('are searched', async () => {
    const search = () => api.get(`/api/search?q=${encodeURIComponent('ошибка')}&limit=1`)
    await expect.poll(async () => (await search()).headers['x-index-complete']).toBe('true')
    expect((await search()).body).toMatchObject([{ sessionId, cwd, snippet: expect.stringContaining('ошибка') }])
  })

  test('a search that is not percent-encoded is told so', async () => {
    const { status, body } = await api.get('/api/search?q=café')
    expect([status, body.error]).toEqual([400, expect.stringContaining('percent-encoded')])
  })

  test.each(['11111111-2222-4333-8444-555555555555', '..%2F..%2Fsecret'])('%s is not found', async (id) => {
    for (const method of ['GET', 'PATCH', 'DELETE']) {
      const body = method === 'PATCH' ? { title: 'x' } : undefined
      expect((await api.send(method, `/api/session/${id}`, body)).status).toBe(404)
    }
    expect((await api.get(`/api/session/${id}/message`)).status).toBe(404)
    for (const route of ['session', 'tree', 'file?path=/b.txt']) {
      expect((await api.get(`/api/project/${id}/${route}`)).status).toBe(404)
    }
  })
})

test.each([
  ['{project}/tree?path=/../..', 403],
  ['{project}/tree?path=/.out', 403],
  ['{project}/tree?path=/nowhere', 404],
  ['{project}/file', 400],
  ['{project}/file?path=/src', 400],
  ['{project}/file?path=/b.txt%00', 400],
  ['{project}/file?path=/../../secret', 403],
  ['{project}/file?path=/.out/secret', 403],
  ['{project}/file?path=/nowhere', 404],
  ['{project}/file?path=/large.txt', 413],
  ['{project}/file/raw?path=/.out/secret', 403],
  ['{project}/file/raw?path=/huge.bin', 413],
  ['/api/fs/dirs?path=~/secret', 400],
  ['/api/fs/dirs?path=~/nowhere', 404],
  ['{session}/message?offset=x', 400],
  ['/api/search', 400],
])('%s gets %i', async (route, status) => {
  const answer = await api.get(route.replace('{project}', project).replace('{session}', session))
  expect([answer.status, answer.body]).toEqual([status, { error: expect.any(String) }])
})
