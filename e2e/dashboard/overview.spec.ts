import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeProject } from '../demo/projects'
import { atBothSizes, expect, faultyLink, setHidden, test, tool } from './fixtures'

const openMirrors = ({ sent }) =>
  sent.filter(({ type }) => type === 'open_mirror').length - sent.filter(({ type }) => type === 'close_terminal').length

atBothSizes(() => {
  test('shows each window live, streams only while visible, and answers a prompt in place', async ({ app, page }) => {
    const link = await faultyLink(page)
    const { windowId, cwd } = await app.openWindow({ name: 'Watched' })
    await app.goTo('/')
    const card = page.getByRole('article', { name: 'Watched' })
    await app.call('send_message', { windowId, text: 'hello card' })
    await expect(card).toContainText('echo: hello card')
    await expect(card.locator('footer')).toContainText(/Idle.*Opus.*\d+%.*\$\d/)

    await setHidden(page, true)
    await expect.poll(() => openMirrors(link)).toBe(0)
    await app.call('send_message', { windowId, text: tool('Bash', { command: 'touch here' }) })
    await setHidden(page, false)
    const needsYou = page.getByRole('region', { name: 'Needs you' })
    await expect(needsYou).toContainText('touch here')
    await expect(page).toHaveTitle(/^\(1\)/)
    await app.audit('overview')
    await app.button('Allow').click()
    await expect(card).toContainText('tool said')
    await expect(needsYou).toBeHidden()
    expect(existsSync(join(cwd, 'here'))).toBe(true)

    await page.setViewportSize({ ...page.viewportSize(), height: 100 })
    await expect.poll(() => openMirrors(link)).toBe(0)
  })

  test('starts a window in a worktree, and shows plan usage and notices', async ({ app, page }) => {
    // With an API key Claude reports no usage, so it comes from a status line of the user's.
    const settings = { statusLine: { type: 'command', command: 'echo "app | session: 24% | week: 83%"' } }
    const cwd = writeProject(app.rig, app.unique('tree'), { '.claude/settings.json': JSON.stringify(settings) })
    await app.goTo(`/new/${encodeURIComponent(cwd)}`)
    await page.getByRole('switch', { name: /worktree/ }).click()
    await page.getByLabel('Worktree name').fill('side task')
    await app.button('Start Claude').click()
    await app.send('!git branch --show-current')
    await expect(app.log).toContainText('side-task')

    await app.goTo('/')
    await expect(page.getByText('Session 24%')).toBeVisible()
    await expect(page.getByRole('meter', { name: 'Week usage' })).toHaveAttribute('aria-valuenow', '83')
    await app.call('update_settings', { claudePath: '/no/such/claude' })
    try {
      await app.call('doctor')
      await expect(page.locator('.banners')).toContainText('/no/such/claude')
      await app.audit('usage')
      await app.button('Dismiss').click()
      await expect(page.locator('.banners')).not.toContainText('/no/such/claude')
    } finally {
      await app.call('update_settings', { claudePath: '' })
    }
  })

  test('answers the trust dialog, and revives a stopped window with one click', async ({ app, page }) => {
    const cwd = join(app.rig.home, app.unique('untrusted'))
    mkdirSync(cwd)
    const { windowId } = await app.call('create_window', { cwd, name: 'New folder' })
    await app.goTo('/')
    await expect(page.getByRole('region', { name: 'Needs you' }).locator('pre')).toContainText(/trust/i)
    await app.audit('dialog')
    await page.getByRole('button', { name: /^Yes/ }).click()
    const card = page.getByRole('article', { name: 'New folder' })
    await app.call('send_message', { windowId, text: 'before the crash' })
    await expect(card).toContainText('echo: before the crash')

    await app.rig.tmux('kill-server')
    await expect(card).toContainText('Stopped')
    await app.audit('stopped')
    await app.button('Revive').click()
    await expect(card).toContainText('echo: before the crash')
    await card.getByRole('link').click()
    await app.send('do:fail 400')
    await expect(app.log).toContainText('scripted 400')
    await app.audit('api-error')
    await app.send('/exit')
    await expect(page.getByRole('heading', { name: 'This window has closed' })).toBeVisible()
    await app.audit('closed')
  })

  test('lists an API run beside the windows, with its prompt', async ({ app, page, product }) => {
    const cwd = app.rig.folder(app.unique('script'))
    await app.goTo('/')
    const run = await product.api.stream('new', { cwd, prompt: tool('Bash', { command: 'touch by-api' }) })
    await expect(page.getByRole('region', { name: 'Needs you' })).toContainText('touch by-api')
    await app.audit('run-overview')
    await page.getByRole('region', { name: 'Other sessions' }).getByRole('link').click()
    await expect(app.button('Stop')).toBeVisible()
    await app.button('Allow').click()
    await expect(app.log).toContainText('tool said')
    await run.ended
    expect(existsSync(join(cwd, 'by-api'))).toBe(true)
  })

  test('follows a session started elsewhere, and takes it over once that is confirmed', async ({ app, page }) => {
    const cwd = app.rig.folder(app.unique('desk'))
    await app.rig.tmux('new-session', '-d', '-s', 'elsewhere', '-c', cwd, 'claude', 'typed at the desk')
    await app.goTo('/')
    await page.getByRole('region', { name: 'Other sessions' }).getByRole('link').click()
    await expect(app.log).toContainText('echo: typed at the desk')
    await expect(app.box).toBeHidden()
    await app.audit('elsewhere')
    await app.button('Take over').click()
    expect(await app.rig.tmux('list-sessions')).toContain('elsewhere')
    await page.getByRole('dialog').getByRole('button', { name: 'Take over' }).click()
    await app.send('now from here')
    await expect(app.log).toContainText('echo: now from here')
    expect(await app.rig.tmux('list-sessions')).not.toContain('elsewhere')
  })
})
