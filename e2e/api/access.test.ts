import { once } from 'node:events'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { API_TOKEN, createRig } from '../rig'
import { apiClient } from './client'

const rig = await createRig()
afterAll(() => rig.close())

async function start() {
  const app = await rig.start({ env: { LOG_LEVEL: 'debug' } })
  return { app, owner: apiClient(app.url), stranger: apiClient(app.url, null) }
}
let { app, owner, stranger } = await start()

describe('with a token', () => {
  const signIn = async () => {
    const { url } = (await owner.post('/api/sign-in-links')).body
    const code = url.replace(`${app.url}/#/sign-in/`, '')
    const headers = { 'user-agent': 'Mozilla/5.0 (iPhone; like Mac OS X) Safari/604.1' }
    return { code, secret: (await stranger.post('/api/sign-in', { code }, headers)).body.secret }
  }
  afterAll(() => app.stop())

  test('listens on loopback, with health and the docs open', async () => {
    expect(app.url).toMatch(/^http:\/\/127\.0\.0\.1:/)
    expect((await stranger.get('/api/health')).body).toEqual({ healthy: true, version: expect.any(String) })
    const docs = await stranger.get('/docs')
    expect(docs.body).toContain('swagger-ui')
    expect(docs.headers['content-security-policy']).toContain("img-src 'self' data: blob:;")
    expect((await stranger.get('/docs/static/swagger-ui-bundle.js')).status).toBe(200)
  })

  test('every other documented route needs the token, and says how to get it', async () => {
    const { paths } = (await stranger.get('/docs/json')).body
    for (const [path, methods] of Object.entries(paths)) {
      if (path === '/api/health' || path === '/api/sign-in') continue
      for (const method of Object.keys(methods)) {
        const { status, body } = await stranger.send(method.toUpperCase(), path.replace('{id}', 'x'))
        expect([path, status, body.error]).toEqual([path, 401, expect.stringContaining('claude-proxy token --link')])
      }
    }
    expect((await stranger.get('/%61pi/browsers')).status).toBe(401)
  })

  test.each(['/api/ws', '/api/terminal'])('%s checks token, Origin and Host before upgrading', async (path) => {
    await expect(stranger.socket(path)).rejects.toThrow('401')
    await expect(stranger.socket(`${path}?token=${API_TOKEN}`)).rejects.toThrow('401')
    await expect(owner.socket(path, { headers: { origin: 'https://other.example' } })).rejects.toThrow('403')
    await expect(owner.socket(path, { headers: { host: 'other.example' } })).rejects.toThrow('403')
    ;(await owner.socket(path, { headers: { origin: app.url } })).close()
  })

  test.each([
    { host: 'other.example' },
    { host: '127.0.0.1.other.example' },
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ])('%o gets 403, even with the token', async (headers) => {
    for (const path of ['/api/health', '/api/browsers', '/docs', '/']) {
      const answer = await owner.get(path, headers)
      expect([answer.status, answer.body.error]).toEqual([403, expect.stringContaining('ALLOWED_HOSTS')])
      expect(answer.headers['access-control-allow-origin']).toBeUndefined()
    }
  })

  test('an allowed host and origin work as soon as they are saved', async () => {
    const peer = await owner.peer()
    const headers = { host: 'laptop.example:8003', origin: 'http://localhost:5173' }
    await peer.call('update_settings', { allowedHosts: ['Laptop.example', headers.origin] })
    expect((await owner.get('/api/browsers', headers)).headers['access-control-allow-origin']).toBe(headers.origin)
    expect((await stranger.get('/api/browsers', headers)).status).toBe(401)
    const preflight = { ...headers, 'access-control-request-method': 'DELETE' }
    expect((await stranger.send('OPTIONS', '/api/session/x', undefined, preflight)).status).toBe(204)
    await peer.call('update_settings', { allowedHosts: [] })
    expect((await owner.get('/api/browsers', headers)).status).toBe(403)
  })

  test('a frame past the limit gets an error, and the socket stays up', async () => {
    const peer = await owner.peer()
    peer.socket.send('x'.repeat(33 * 2 ** 20))
    await peer.waitFor({ type: 'error', code: 'too_large' })
    expect((await peer.call('sync_state')).type).toBe('sync_state')
  })

  test('`token --link` prints a link that signs in', async () => {
    const [page, code] = (await rig.cli(['token', '--link'])).stdout.trim().split('#/sign-in/')
    expect(page).toBe(`${app.url}/`)
    expect((await stranger.post('/api/sign-in', { code })).status).toBe(200)
  })

  test('every failure is JSON', async () => {
    expect(await owner.get('/api/nothing')).toMatchObject({ status: 404, body: { error: expect.any(String) } })
    expect(await owner.get('/api/%zz')).toMatchObject({ status: 400, body: { error: expect.any(String) } })
    expect((await owner.post('/api/sign-in', '{')).body).toEqual({ error: 'The body is not valid JSON.' })
    expect((await owner.post('/api/sign-in', { code: 1 })).body.error).toContain('`code`')
    expect((await owner.post('/api/sign-in', { code: 'x'.repeat(2 ** 20) })).status).toBe(413)
  })

  test('a link signs one browser in, until it is signed out', async () => {
    const { code, secret } = await signIn()
    expect((await stranger.post('/api/sign-in', { code })).status).toBe(401)
    const browser = apiClient(app.url, secret)
    const [listed] = (await browser.get('/api/browsers')).body
    expect(Object.keys(listed)).toEqual(['id', 'name', 'createdAt', 'lastSeenAt', 'current'])
    expect(listed).toMatchObject({ name: 'Safari on iPhone', current: true })

    const peer = await stranger.peer({ protocols: ['claude-proxy', `bearer.${secret}`] })
    expect(peer.socket.protocol).toBe('claude-proxy')
    expect((await peer.call('sync_state')).windows).toEqual([])
    const closed = once(peer.socket, 'close')
    expect((await browser.send('DELETE', `/api/browsers/${listed.id}`)).body).toEqual({ ok: true })
    await closed
    expect((await browser.get('/api/browsers')).status).toBe(401)
  })

  test('the pasted token signs a browser in, spaces and all', async () => {
    expect((await stranger.post('/api/sign-in', { token: ` ${API_TOKEN}\n` })).body.secret).toHaveLength(64)
    expect((await stranger.post('/api/sign-in', {})).status).toBe(401)
  })

  test('wrong tokens are rate-limited, and the right one still works', async () => {
    const guesser = apiClient(app.url, 'wrong')
    for (let n = 0; n < 10; n++) await guesser.get('/api/browsers')
    expect(await guesser.get('/api/browsers')).toMatchObject({ status: 429, headers: { 'retry-after': /\d+/ } })
    expect((await stranger.post('/api/sign-in', { token: 'wrong' })).status).toBe(429)
    expect((await owner.get('/api/browsers')).status).toBe(200)
  })

  test('a browser stays signed in across a restart, and no secret is written down', async () => {
    const { code, secret } = await signIn()
    await app.stop()
    const logs = readdirSync(join(rig.stateDir, 'logs')).map((name) => join('logs', name))
    const written = [...logs, 'browsers.json'].map((name) => readFileSync(join(rig.stateDir, name), 'utf8'))
    expect(written.join() + app.output()).not.toMatch(new RegExp([code, secret, API_TOKEN].join('|')))
    ;({ app, owner, stranger } = await start())
    expect((await apiClient(app.url, secret).get('/api/browsers')).status).toBe(200)
  })

  test('a busy port gets a clear message', async () => {
    const { port } = new URL(app.url)
    const env = { CLAUDE_PROXY_HOME: join(rig.home, 'second'), CLAUDE_PROXY_PORT: port }
    expect(await rig.cli(['start'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Port ${port} is in use`),
    })
  })
})

test('`token` prints the token that the running app was given', async () => {
  const other = await rig.start({ env: { CLAUDE_PROXY_API_TOKEN: 'only-the-app-has-this' } })
  expect((await rig.cli(['token'])).stdout).toBe('only-the-app-has-this\n')
  await other.stop()
})

test('the token is generated once, private, and read back as an editor saves it', async () => {
  const env = { CLAUDE_PROXY_API_TOKEN: '', CLAUDE_PROXY_HOME: join(rig.home, 'fresh') }
  const path = join(env.CLAUDE_PROXY_HOME, 'token')
  const token = (await rig.cli(['token'], { env })).stdout.trim()
  expect(token).toMatch(/^[0-9a-f]{64}$/)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect((await rig.cli(['token', '--link'], { env })).stderr).toContain('is not running')
  writeFileSync(path, `\uFEFF${token}\r\n`)
  const app = await rig.start({ env })
  expect((await apiClient(app.url, token).get('/api/browsers')).status).toBe(200)
  await app.stop()
  writeFileSync(path, '\n')
  expect((await rig.cli(['start', '-p', '0'], { env })).stderr).toContain(`Delete ${path}`)
})

test('--no-token keeps the other checks, and only works on loopback', async () => {
  expect((await rig.cli(['start', '--no-token', '-H', '0.0.0.0', '-p', '0'])).stderr).toContain('loopback only')
  const app = await rig.start({ args: ['--no-token'] })
  const anyone = apiClient(app.url, null)
  expect((await anyone.get('/api/browsers')).status).toBe(200)
  expect((await anyone.get('/api/browsers', { origin: 'https://other.example' })).status).toBe(403)
  expect((await anyone.get('/api/browsers', { host: 'other.example' })).status).toBe(403)
  await app.stop()
})
