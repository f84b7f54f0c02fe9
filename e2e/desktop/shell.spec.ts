// The app around the page: its isolation, its one instance and its window.
import { execFile } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ROOT } from '../rig'
import { electronPath, expect, launchApp, test } from './app'

const startAgain = (rig) => promisify(execFile)(electronPath(), [ROOT, '--no-sandbox'], { env: rig.env })

test('the page is isolated, and only it may use the bridge', async ({ rig }) => {
  const app = await launchApp(rig)
  const page = await app.page()
  await page.waitForLoadState()
  expect(await app.call('get_settings')).toMatchObject({ type: 'settings', settings: { connect: true } })
  expect(await app.call('no_such_command')).toMatchObject({ type: 'error', code: 'unknown_command' })

  await test.step('it has no Node, inline script or remote image', async () => {
    expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])
    const blocked = await page.evaluate((url) => {
      const directives = new Set()
      const script = Object.assign(document.createElement('script'), { text: 'window.ran = true' })
      return new Promise((resolve) => {
        addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
          if (directives.add(effectiveDirective).size === 2) resolve([...directives].sort())
        })
        document.body.append(script, Object.assign(new Image(), { src: `${url}/icon.png` }))
      })
    }, rig.env.ANTHROPIC_BASE_URL)
    expect(blocked).toEqual(['img-src', 'script-src-elem'])
    for (const path of ['/../main.cjs', '/..%2fmain.cjs', '/%2e%2e/main.cjs']) {
      expect(await page.evaluate(async (path) => (await fetch(path)).status, path)).toBe(404)
    }
  })

  await test.step('a bad argument is refused in words', async () => {
    await expect(page.evaluate(() => window.desktop.setLoginItem('yes'))).rejects.toThrow(/expected boolean/)
  })

  await test.step('another window with the same preload is refused', async () => {
    const answer = await app.electron.evaluate(
      async ({ BrowserWindow }, preload) => {
        const stranger = new BrowserWindow({ show: false, webPreferences: { preload } })
        await stranger.loadURL('data:text/html,stranger')
        const answer = await stranger.webContents.executeJavaScript(`
        desktop.send('{"type": "update_settings", "keepAwake": false}')
        desktop.getLoginItem().catch((error) => error.message)`)
        stranger.destroy()
        return answer
      },
      join(ROOT, 'dist/preload.cjs'),
    )
    expect(answer).toBe('Only the dashboard may make this call.')
    expect(await app.call('get_settings')).toMatchObject({ settings: { keepAwake: true } })
  })

  await test.step('web links open in the system browser, and no other kind opens at all', async () => {
    await app.electron.evaluate(({ shell }) => {
      globalThis.opened = []
      shell.openExternal = async (url) => globalThis.opened.push(url)
    })
    await page.evaluate(() => {
      open('smb://files.invalid/share')
      open('https://one.invalid/')
      location.href = 'https://two.invalid/'
    })
    await expect
      .poll(() => app.electron.evaluate(() => globalThis.opened))
      .toEqual(['https://one.invalid/', 'https://two.invalid/'])
    expect(page.url()).toMatch(/^app:/)
    expect(await app.windowCount()).toBe(1)
  })
})

test('the dashboard closes to the tray, and comes back where it was', async ({ rig }) => {
  const app = await launchApp(rig, { flags: ['--hidden'] })
  const bounds = () => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds())
  const close = async () => {
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
    await expect.poll(() => app.electron.windows().length).toBe(0)
  }
  expect(await app.windowCount()).toBe(0)

  await app.clickTray('Settings…')
  await expect(await app.page()).toHaveURL(/#\/settings/)
  await app.clickTray('New window…')
  await expect(await app.page()).toHaveURL(/#\/new/)

  const place = { x: 120, y: 90, width: 700, height: 500 }
  await app.electron.evaluate(({ BrowserWindow }, place) => BrowserWindow.getAllWindows()[0].setBounds(place), place)
  await expect.poll(bounds).toMatchObject({ width: 700, height: 500 })
  await close()

  expect((await startAgain(rig)).stdout).toContain('already running')
  await app.page()
  // The window manager adds its frame to the position.
  const near = (wanted) => expect.closeTo(wanted, -2)
  await expect.poll(bounds).toEqual({ ...place, x: near(place.x), y: near(place.y) })
  await close()

  const onLostScreen = { ...place, x: 9000, maximized: false }
  writeFileSync(join(rig.stateDir, 'desktop/window.json'), JSON.stringify({ version: 1, data: onLostScreen }))
  await app.clickTray('Open dashboard')
  await app.page()
  const screenWidth = await app.electron.evaluate(({ screen }) => screen.getPrimaryDisplay().bounds.width)
  expect((await bounds()).x).toBeLessThan(screenWidth - 600)

  await app.clickTray('Quit')
  expect(await app.exited).toEqual([0, null])
})

test('a busy port leaves the app running, and the tray says so', async ({ rig }) => {
  mkdirSync(join(rig.home, 'other'))
  const other = await rig.start({ env: { CLAUDE_PROXY_HOME: join(rig.home, 'other') } })
  const { port } = new URL(other.url)
  const app = await launchApp(rig, { flags: ['--hidden'], env: { CLAUDE_PROXY_PORT: port } })
  expect((await app.trayLabels()).join(' ')).toMatch(new RegExp(`⚠ .*${port}`))
})
