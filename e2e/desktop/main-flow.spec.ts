import { readdirSync, readlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { API_TOKEN } from '../rig'
import { expect, launchApp, test } from './app'

const touch = (name) => `do:tool Bash {"command": "touch ${name}"}`

test('a backend drives Claude, the dashboard mirrors it, and the tray holds the link', async ({ rig, backend }) => {
  // As from Finder: no locale, and a PATH on which only the login shell finds tmux and claude.
  writeFileSync(join(rig.home, '.bash_profile'), `export PATH=${rig.env.PATH}\n`)
  const env = { ...backend.env, PATH: '/usr/bin:/bin', LANG: undefined }
  const app = await launchApp(rig, { env })
  const page = await app.page()
  await backend.waitFor({ type: 'sync_state', hello: true })
  await expect.poll(app.trayIcon).toBe('idle')

  const { windowId } = await backend.openWindow({ cwd: rig.folder('my proj_a.b/проект') })
  await app.clickTray('проект — idle')
  await page.getByRole('link', { name: 'Terminal' }).click()
  const mirror = page.getByRole('region', { name: 'Terminal' })

  await test.step("the backend gets Claude's reply, status and status line", async () => {
    await backend.call('send_message', { windowId, text: 'from the backend' })
    await backend.waitFor({ type: 'status', windowId, status: 'thinking' })
    await backend.waitFor({ type: 'message', windowId, message: /echo: from the backend/ })
    await backend.waitFor({ type: 'status_line', windowId, project: 'проект', contextPercent: /\d/, model: /\w/ })
    await expect(mirror).toContainText('echo: from the backend')
  })

  await test.step('typing in the mirror reaches Claude', async () => {
    await mirror.locator('.xterm').click()
    await page.keyboard.type('from the mirror')
    await expect(mirror).toContainText('from the mirror')
    await page.keyboard.press('Enter')
    await backend.waitFor({ type: 'message', windowId, message: /echo: from the mirror/ })
  })

  await test.step('the tray drops the link and restores it', async () => {
    await app.clickTray('Disconnect')
    await expect.poll(() => backend.server.clients.size).toBe(0)
    await expect.poll(app.trayIcon).toBe('disconnected')
    const hello = backend.next({ type: 'sync_state', hello: true })
    await app.clickTray('Connect')
    expect(await hello).toMatchObject({ windows: [{ windowId }] })
    await expect.poll(app.trayIcon).toBe('idle')
  })

  await test.step('after a quit, Claude still runs and the toggle is remembered', async () => {
    const panes = () => rig.tmux('list-panes', '-a', '-F', '#{pane_dead} #{pane_pid} #{pane_current_path}')
    const before = (await panes()).match(/^0 .*проект$/m)[0]
    await app.clickTray('Disconnect')
    await expect.poll(app.trayLabels).toContain('Connect')
    await app.clickTray('Quit')
    await app.exited

    const next = await launchApp(rig, { env, flags: ['--hidden'] })
    await expect.poll(next.trayLabels).toEqual(expect.arrayContaining(['Disconnected', 'Connect', 'проект — idle']))
    expect(await panes()).toContain(before)
    expect(backend.server.clients.size).toBe(0)
  })
})

test('the dashboard starts a chat, and the desktop tells of what is not watched', async ({ rig }) => {
  const app = await launchApp(rig)
  const page = await app.page()
  const send = async (text) => {
    await page.getByLabel('Message', { exact: true }).fill(text)
    await page.keyboard.press('Enter')
  }

  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ filePaths: [path] })
  }, rig.folder('shop'))
  await app.clickTray('New window…')
  await page.getByRole('button', { name: 'Browse…' }).click()
  await page.getByRole('button', { name: 'Start Claude' }).click()
  await page.waitForURL(/#\/w\//)
  const windowUrl = page.url()
  const windowId = windowUrl.split('/').at(-1)

  await test.step('a watched window notifies of nothing', async () => {
    await send(touch('one'))
    await expect.poll(app.trayIcon).toBe('attention')
    await page.getByRole('button', { name: 'Allow', exact: true }).click()
    await expect(page.getByLabel('Conversation')).toContainText('tool said')
    await expect.poll(app.trayLabels).toContain('shop — idle')
    expect(await app.notifications()).toEqual([])
  })

  await test.step('the machine stays awake while Claude works, unless that is switched off', async () => {
    await send('do:slow 1000 200')
    await expect.poll(app.trayIcon).toBe('working')
    expect(await app.keepsAwake()).toBe(true)
    await app.call('update_settings', { keepAwake: false })
    await expect.poll(app.keepsAwake).toBe(false)
    await app.call('update_settings', { keepAwake: true })
    await expect.poll(app.keepsAwake).toBe(true)
    await app.call('interrupt', { windowId })
    await expect.poll(app.keepsAwake).toBe(false)
  })

  await test.step('an unwatched window notifies, and a click opens it', async () => {
    await app.clickTray('Settings…')
    await page.getByLabel('Server address').waitFor()
    await app.call('send_message', { windowId, text: 'do:say "All green."' })
    await expect.poll(app.notifications).toEqual(['shop finished: All green.'])
    await app.call('send_message', { windowId, text: touch('two') })
    await expect.poll(async () => (await app.notifications())[1]).toMatch(/^shop needs you: .*touch two/)
    await app.electron.evaluate(() => void globalThis.probe.notifications[1].emit('click'))
    await expect(page).toHaveURL(windowUrl)
  })
})

test('Quit warns of a running API run', async ({ rig }) => {
  const app = await launchApp(rig)
  const { url } = await app.call('get_api_access')
  const answer = (label) => app.electron.evaluate((_, label) => globalThis.probe.questions.shift().press(label), label)
  const question = () => app.electron.evaluate(() => globalThis.probe.questions[0]?.message)
  const response = await fetch(`${url}/api/session/new/message?stream=1`, {
    method: 'POST',
    headers: { authorization: `Bearer ${API_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ cwd: rig.folder(), prompt: 'do:slow 1000 200' }),
  })
  const ended = response.text().catch(() => {})
  await expect.poll(app.trayLabels).toContainEqual(expect.stringMatching(/^API: .* — working$/))

  await app.clickTray('Quit')
  await expect.poll(question).toBe('Quit and stop the API run?')
  await answer('Cancel')
  expect(await app.keepsAwake()).toBe(true)

  await app.clickTray('Quit')
  await expect.poll(question).toBeDefined()
  await answer('Quit')
  expect(await app.exited).toEqual([0, null])
  await ended
})

test('after a crash, the app starts again and finds its window', async ({ rig }) => {
  const app = await launchApp(rig)
  await app.call('create_window', { cwd: rig.folder('shop') })
  await expect.poll(app.trayLabels).toContain('shop — idle')
  app.electron.process().kill('SIGKILL')
  await app.exited

  const server = (await rig.tmux('display-message', '-p', '#{pid}')).trim()
  if (process.platform === 'linux') {
    const held = readdirSync(`/proc/${server}/fd`).map((fd) => readlinkSync(`/proc/${server}/fd/${fd}`))
    expect(held.filter((path) => /\.pak$|leveldb/.test(path))).toEqual([])
  }
  await expect.poll((await launchApp(rig)).trayLabels).toContain('shop — idle')
})
