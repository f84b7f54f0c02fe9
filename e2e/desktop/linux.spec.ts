// The app beside a real Linux desktop's services: autostart, the keyring, a notification server and a terminal.
import { execFile } from 'node:child_process'
import { existsSync, readlinkSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, launchApp, test } from './app'
import { missingPrograms, startProgram } from './display'

const missing = missingPrograms('gio', 'gdbus', 'gnome-keyring-daemon', 'dunst', 'xterm', 'xdotool', 'xprop')
test.skip(process.platform !== 'linux' || missing.length > 0, `Needs Linux with ${missing}, which .ci/run installs.`)

const run = async (rig, program, ...args) => (await promisify(execFile)(program, args, { env: rig.env })).stdout.trim()
const waitForService = (rig, name) => run(rig, 'gdbus', 'wait', '--session', '--timeout', '60', name)

async function quit(app) {
  await app.clickTray('Quit')
  await app.exited
}

test('Start at login writes an entry that starts the app quietly, and it reconnects', async ({ rig, backend }) => {
  const entry = join(rig.home, '.config/autostart/claude-proxy.desktop')
  const stateDir = join(rig.home, `it's "100%" $HOME`)
  const app = await launchApp(rig, { env: { CLAUDE_PROXY_HOME: stateDir } })
  await app.call('update_settings', { serverUrl: backend.url, proxyToken: backend.token })
  await backend.waitFor({ type: 'sync_state', hello: true })
  const toggle = (await app.page()).getByRole('switch', { name: 'Start at login' })
  await app.clickTray('Start at login')
  await app.clickTray('Settings…')
  await expect(toggle).toBeChecked()
  await toggle.click()
  await expect.poll(() => existsSync(entry)).toBe(false)
  await app.clickTray('Start at login')
  await expect.poll(() => existsSync(entry)).toBe(true)
  await quit(app)

  const hello = backend.next({ type: 'sync_state', hello: true })
  startProgram(rig, 'gio', 'launch', entry)
  await hello
  // Chromium's instance lock is a link to "<host>-<pid>".
  const lock = join(stateDir, 'desktop/SingletonLock')
  const pid = Number(readlinkSync(lock).split('-').at(-1))
  rig.onClose(async () => {
    process.kill(pid)
    await expect.poll(() => backend.server.clients.size).toBe(0)
  })
  await backend.call('sync_state')
  expect(await run(rig, 'xprop', '-root', '_NET_CLIENT_LIST')).not.toContain('0x')
})

test('the token is kept with the keyring, and outlasts its being unavailable', async ({ rig, backend }) => {
  const plainFile = join(rig.stateDir, 'proxy-token')
  const withKeyring = { flags: ['--password-store=gnome-libsecret'] }
  const connects = async (options) => {
    const hello = backend.next({ type: 'sync_state', hello: true })
    const app = await launchApp(rig, options)
    await hello
    return app
  }
  const storageOf = async (app) => (await app.page()).evaluate(() => window.desktop.getTokenStorage())
  startProgram(rig, 'gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets').stdin.end('password')
  await waitForService(rig, 'org.freedesktop.secrets')

  await test.step('without a keyring, it goes into the file that headless mode uses', async () => {
    const app = await launchApp(rig)
    await app.call('update_settings', { serverUrl: backend.url, proxyToken: backend.token })
    expect(await storageOf(app)).toBe('file')
    expect(statSync(plainFile).mode & 0o777).toBe(0o600)
    await quit(app)
  })

  await test.step('that file carries over, until the token is saved again', async () => {
    const app = await connects(withKeyring)
    await app.call('update_settings', { proxyToken: backend.token })
    expect(await storageOf(app)).toBe('keychain')
    await quit(app)
    await expect(run(rig, 'grep', '-r', backend.token, rig.home)).rejects.toMatchObject({ code: 1 })
  })

  await test.step('a start without the keyring says so and loses nothing', async () => {
    const app = await launchApp(rig)
    expect((await app.trayLabels()).join(' ')).toContain('The backend token cannot be read')
    await quit(app)
    await connects(withKeyring)
  })
})

test('a real notification opens its window, which then opens in a real terminal', async ({ rig, backend }) => {
  startProgram(rig, 'dunst')
  await waitForService(rig, 'org.freedesktop.Notifications')
  const app = await launchApp(rig, { flags: ['--hidden'], env: { ...backend.env, TERMINAL: 'xterm' } })
  await backend.waitFor({ type: 'sync_state', hello: true })
  const { windowId } = await backend.openWindow({ cwd: rig.folder() })
  await backend.call('send_message', { windowId, text: 'do:say "Use <b> & more"' })
  await expect.poll(() => run(rig, 'dunstctl', 'count', 'displayed')).toBe('1')
  await run(rig, 'dunstctl', 'action')
  const page = await app.page()
  await expect(page).toHaveURL(new RegExp(`#/w/${windowId}`))
  await expect.poll(() => run(rig, 'dunstctl', 'count', 'displayed')).toBe('0')

  await test.step('Ctrl+N belongs to the menu, except in the mirror', async () => {
    await page.getByRole('link', { name: 'Terminal' }).click()
    const mirror = page.getByRole('region', { name: 'Terminal' })
    await expect(mirror).toContainText('Use <b>')
    await mirror.locator('.xterm').click()
    await run(rig, 'xdotool', 'key', 'a', 'ctrl+w', 'ctrl+n', 'z', 'q', 'x')
    await expect(mirror).toContainText(/\szqx/)
    await run(rig, 'xdotool', 'key', 'F6', 'ctrl+n')
    await expect(page).toHaveURL(/#\/new/)
  })

  await page.evaluate((windowId) => window.desktop.openInTerminal(windowId), windowId)
  await expect
    .poll(() => rig.tmux('list-clients', '-F', '#{client_control_mode} #{pane_current_path}'))
    .toContain(`0 ${rig.folder()}`)
  expect(await run(rig, 'xdotool', 'search', '--class', 'xterm', 'getwindowname')).toBe('app')
})
