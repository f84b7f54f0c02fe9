import { expect, test } from '@playwright/test'
import { API_TOKEN, createRig } from '../rig'
import { apiClient } from './client'

test('Swagger UI calls a route with the token, and the page is served compressed', async ({ page }) => {
  const rig = await createRig()
  try {
    const { url } = await rig.start()
    const complaints = []
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()))
    await page.goto(`${url}/docs`)
    await page.getByRole('button', { name: 'Authorize' }).click()
    await page.locator('.auth-container input').fill(API_TOKEN)
    await page.getByRole('button', { name: 'Apply credentials' }).click()
    await page.locator('.auth-container').getByRole('button', { name: 'Close' }).click()
    await page.getByText('Lists the folders in a folder').click()
    await page.getByRole('button', { name: 'Try it out' }).click()
    await page.getByRole('button', { name: 'Execute' }).click()
    await expect(page.locator('.live-responses-table')).toContainText(rig.home)
    expect(complaints).toEqual([])

    const anyone = apiClient(url, null)
    const index = await anyone.get('/')
    expect(index.headers['cache-control']).toBe('no-cache')
    const script = await anyone.get(/src="\.(.*?\.js)"/.exec(index.body)[1], { 'accept-encoding': 'gzip' })
    expect(script.headers).toMatchObject({ 'content-encoding': 'gzip', 'cache-control': /immutable/ })
    expect((await anyone.get('/../cli.cjs')).status).not.toBe(200)
  } finally {
    await rig.close()
  }
})
