import { API_TOKEN } from '../rig'
import { atBothSizes, expect, faultyLink, PHONE, test, tool } from './fixtures'

atBothSizes(() => {
  test('asks for a token, refuses a wrong one, and signs out', async ({ app, page, product }) => {
    await page.goto(product.url)
    await page.getByLabel('Token').fill('wrong')
    await app.button('Sign in').click()
    await expect(page.getByRole('alert')).toContainText('wrong')
    await app.audit('sign-in')
    await page.getByLabel('Token').fill(` "${API_TOKEN}" `)
    await app.button('Sign in').click()
    await (await app.sidebar()).getByRole('link', { name: /Settings/ }).click()
    await page.locator('.list > div', { hasText: 'This browser' }).getByRole('button', { name: 'Sign out' }).click()
    await expect(app.button('Sign in')).toBeVisible()
  })

  test('a message is sent once, through a lost answer, an outage and a reload', async ({ app, page }) => {
    const link = await faultyLink(page)
    const { windowId } = await app.openChat()
    const [lost, offline, missed] = ['answer lost', 'written offline', 'sent by another'].map(app.unique)
    await expect(app.box).toBeVisible()
    link.losesAnswers = true
    await app.send(lost)
    await expect.poll(app.rig.prompts).toContain(lost)
    Object.assign(link, { isDown: true, losesAnswers: false })
    await link.cut()
    await expect(page.getByText('Reconnecting…')).toBeVisible()
    await app.send(offline)
    await expect(page.getByText('Queued until the connection is back')).toHaveCount(2)
    await app.audit('offline')
    await app.call('send_message', { windowId, text: missed })
    await expect.poll(app.rig.prompts).toContain(missed)

    await page.reload()
    link.isDown = false
    await expect(app.log).toContainText(`echo: ${offline}`)
    await expect(app.log.locator('.bubble')).toHaveText([lost, missed, offline])
    expect(app.rig.prompts().filter((prompt) => [lost, offline].includes(prompt))).toEqual([lost, offline])
  })
})

test.describe('phone', () => {
  test.use(PHONE)

  test('catches up by itself after the app restarts, and keeps the composer above the keyboard', async ({
    app,
    page,
    product,
  }) => {
    await app.openChat()
    await app.send(tool('Bash', { command: 'touch later' }))
    await expect(app.button('Allow')).toBeVisible()
    await page.setViewportSize({ width: 390, height: 440 })
    await expect(app.box).toBeInViewport({ ratio: 1 })
    await expect(app.button('Allow')).toBeInViewport({ ratio: 1 })
    await app.audit('keyboard')
    await app.button('Allow').tap()
    await expect(app.log).toContainText('tool said')

    await app.send('do:slow 20 100')
    await expect(app.log).toContainText('line 1')
    await product.server.stop('SIGKILL')
    await expect(page.getByText('Reconnecting…')).toBeVisible()
    await product.start()
    await expect(app.log.getByText('line 20')).toHaveCount(1)
    await expect(page.getByText('Reconnecting…')).toBeHidden()

    await app.send('do:slow 2000 50')
    await expect(app.log.getByText('line 1')).toHaveCount(2)
    await app.button('Escape').tap()
    await expect(app.log.getByText('Interrupted')).toBeInViewport()
    await app.sidebar()
    await app.audit('drawer')
  })

  test('notices a socket that died in its sleep', async ({ app, page }) => {
    const link = await faultyLink(page)
    await page.clock.install()
    await app.goTo('/')
    link.losesAnswers = true
    await app.openWindow({ name: 'Made meanwhile' })
    await page.evaluate(() => window.dispatchEvent(new Event('online')))
    await page.clock.runFor(8000)
    link.losesAnswers = false
    await page.clock.runFor(10_000)
    await expect(page.getByRole('article', { name: 'Made meanwhile' })).toBeVisible()
  })
})
