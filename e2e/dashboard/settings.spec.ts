import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { API_TOKEN, startBackend } from '../rig'
import { atBothSizes, expect, test } from './fixtures'

atBothSizes(() => {
  test('the first run shows what doctor found, and how to mend it', async ({ app, page }) => {
    await app.goTo('/')
    const checks = page.getByRole('region', { name: 'This machine' })
    await expect(checks.locator('.check', { hasText: /^tmux/ }).getByRole('img', { name: 'Passed' })).toBeVisible()
    await app.call('update_settings', { claudePath: '/no/such/claude' })
    try {
      await app.button('Check again').click()
      await expect(checks.locator('.check', { has: page.getByRole('img', { name: 'Failed' }) }).first()).toContainText(
        '/no/such/claude',
      )
      await app.audit('first-run')
    } finally {
      await app.call('update_settings', { claudePath: '' })
    }
  })

  test('tests, saves and switches the backend, and shows the API and the hooks', async ({ app, page, product }) => {
    const backend = await startBackend()
    app.rig.onClose(backend.close)
    await app.goTo('/settings')
    const section = page.getByRole('region', { name: 'Backend' })
    await page.getByLabel('Server address').fill(backend.url)
    await page.getByLabel('Device token').fill('wrong')
    await app.button('Test connection').click()
    await expect(section.locator('.check')).toContainText(/refused/i)
    await app.audit('settings')
    await page.getByLabel('Device token').fill(backend.token)
    await app.button('Save').click()
    await expect(section.getByRole('status')).toHaveText('Connected')
    await backend.waitFor({ type: 'sync_state', hello: true })
    await page.getByRole('switch', { name: 'Connect', exact: true }).click()
    await expect(section.getByRole('status')).toHaveText('Disconnected')
    await app.call('update_settings', { serverUrl: '', proxyToken: '', connect: true })

    const hooks = page.getByRole('switch', { name: /started elsewhere/ })
    const claudeSettings = () => readFileSync(join(app.rig.home, '.claude/settings.json'), 'utf8')
    await hooks.click()
    await expect(hooks).toBeChecked()
    await expect.poll(claudeSettings).toContain('SessionStart')
    await hooks.click()
    await expect.poll(claudeSettings).not.toContain('SessionStart')

    const api = page.getByRole('region', { name: 'Local API' })
    await expect(api).toContainText(product.url)
    await expect(api).not.toContainText(API_TOKEN)
    await app.button('Show the token').click()
    await expect(api).toContainText(API_TOKEN)
    await app.button('Create link').click()
    await expect(api).toContainText('#/sign-in/')
    await app.audit('settings-api')

    await page.getByLabel('Theme').selectOption('Dark')
    await page.emulateMedia({ colorScheme: 'light' })
    await page.reload()
    await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  })
})
