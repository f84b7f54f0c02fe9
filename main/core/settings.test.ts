import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { Notices } from '../support/notices'
import { fileSecretStore } from './secrets'
import { Settings } from './settings'
import { readVariables } from './variables'

let stateDir
beforeEach(() => {
  stateDir = mkdtempSync(join(tmpdir(), 'settings-'))
})
afterEach(() => rmSync(stateDir, { recursive: true }))

function load(env = {}) {
  const { variables } = readVariables({ CLAUDE_PROXY_HOME: ` "${stateDir}" `, ...env })
  return Settings.load({ stateDir, variables, notices: new Notices(() => {}), secrets: fileSecretStore(stateDir) })
}

test.each([
  'SERVER_URL=wss://a.example\nPROXY_TOKEN=t\n',
  '\ufeffSERVER_URL=wss://a.example\r\nPROXY_TOKEN=t\r\n',
  `# mine\nexport SERVER_URL = "wss://a.example" # the hub\n  proxy_token='t'  `,
  'SERVER_URL="wss://a.example#token=t"\nPROXY_TOKEN=\n',
  'SERVER_URL=wss://a.example#token=t',
])('the .env %j reads like a clean one', async (text) => {
  writeFileSync(join(stateDir, '.env'), text)
  const settings = await load()
  expect([settings.values.serverUrl, settings.proxyToken]).toEqual(['wss://a.example', 't'])
})

test('a file or value that cannot be read is named', async () => {
  await expect(load({ ALLOW_INSECURE_BACKEND: 'maybe' })).rejects.toThrow('ALLOW_INSECURE_BACKEND is "maybe"')
  writeFileSync(join(stateDir, 'config.json'), '{"version": 2}')
  await expect(load()).rejects.toThrow('newer Claude Proxy')
  writeFileSync(join(stateDir, '.env'), Buffer.from('\ufeffSERVER_URL=x', 'utf16le'))
  expect(() => load()).toThrow('not UTF-8')
})

test('the environment wins over .env, which wins over saved settings', async () => {
  await (await load()).update({ serverUrl: 'wss://saved.example#token=secret', connect: false })
  expect((await load()).values).toMatchObject({ serverUrl: 'wss://saved.example', connect: false })
  expect(readFileSync(join(stateDir, 'config.json'), 'utf8')).not.toContain('secret')
  expect(statSync(join(stateDir, 'proxy-token')).mode & 0o777).toBe(0o600)

  writeFileSync(join(stateDir, '.env'), 'SERVER_URL=wss://file.example')
  expect((await load()).values.serverUrl).toBe('wss://file.example')
  const pinned = await load({ SERVER_URL: 'wss://env.example' })
  expect(pinned.view()).toMatchObject({ serverUrl: 'wss://env.example', pinned: { serverUrl: 'SERVER_URL' } })
  await expect(pinned.update({ serverUrl: 'wss://other.example' })).rejects.toThrow('SERVER_URL is set')
})
