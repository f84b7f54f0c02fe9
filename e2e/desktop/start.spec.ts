// What `npm start` runs once it has built.
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../rig'
import { electronPath, expect, test } from './app'

const { ELECTRON_OVERRIDE_DIST_PATH } = process.env
const start = (rig, env = {}) =>
  rig.serve([process.execPath, join(ROOT, 'scripts/start.mjs')], {
    ELECTRON_OVERRIDE_DIST_PATH,
    // Not the developer's own .env.
    CLAUDE_PROXY_ENV_FILE: join(rig.home, 'checkout.env'),
    ...env,
  })

test('it runs the desktop app with the settings in .env', async ({ rig, backend }) => {
  writeFileSync(join(rig.home, 'checkout.env'), `SERVER_URL=${backend.url}\r\nPROXY_TOKEN="${backend.token}"\r\n`)
  const app = await start(rig)
  await backend.waitFor({ type: 'sync_state', hello: true })
  expect(app.output()).not.toContain('headless')
  expect(await app.stop(), app.output()).toEqual([0, null])
})

test('where Electron cannot start, it says why and runs headless', async ({ rig }) => {
  const obstacles = [
    [{ ELECTRON_OVERRIDE_DIST_PATH: join(rig.home, 'nowhere') }, 'nowhere'],
    ...(process.platform === 'linux'
      ? [
          [{ DISPLAY: undefined }, 'there is no display'],
          [{ DISPLAY: 'broken' }, 'Electron stopped at once'],
        ]
      : []),
  ]
  for (const [env, reason] of obstacles) {
    const app = await start(rig, env)
    expect(app.output()).toMatch(new RegExp(`cannot start: .*${reason}.*Running headless`))
    expect(await (await fetch(`${app.url}/api/health`)).json()).toMatchObject({ healthy: true })
    expect(await app.stop(), app.output()).toEqual([0, null])
  }
})

test('the app names the process that holds its state folder', async ({ rig }) => {
  const { pid } = await rig.start()
  const child = spawn(electronPath(), [ROOT, '--no-sandbox'], { env: rig.env })
  // It goes on to show an error box, which nobody is here to close.
  rig.onClose(() => child.kill('SIGKILL'))
  let said = ''
  child.stderr.on('data', (text) => {
    said += text
  })
  await expect.poll(() => said).toMatch(new RegExp(`Claude Proxy cannot start: .*\\b${pid}\\b`))
})
