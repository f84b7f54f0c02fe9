import AxeBuilder from '@axe-core/playwright'
import { expect } from '@playwright/test'
import QRCode from 'qrcode'
import { parseConnectionString } from '../../main/protocol'
import { keepPicture, PHONE, send, signIn, test } from './browser'
import { startPushService } from './push-service'
import { messageEvent, startHub, windowOf } from './rig'

const permission = (command) => ({
  promptId: command,
  kind: 'permission',
  title: 'Run this command?',
  tool: { name: 'Bash', input: { command } },
})
const waiting = (command) => windowOf('w1', { status: 'waiting', prompt: permission(command) })

async function expectAccessible(page) {
  await page.emulateMedia({ reducedMotion: 'reduce' })
  expect((await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa']).analyze()).violations).toEqual([])
}

test('from nothing to a phone: add a device, scan the code, sign the phone out', async ({ page, browser, newRig }) => {
  const hub = await startHub(await newRig())
  await signIn(page, hub)
  await keepPicture(page, 'empty')
  await page.getByRole('button', { name: 'Add device' }).click()
  await page.getByLabel('Name').fill('Work laptop')
  await page.getByRole('button', { name: 'Add', exact: true }).click()
  const connectionString = await page.getByLabel('Connection string', { exact: true }).inputValue()
  await expect(page.getByText('Waiting for Work laptop')).toBeVisible()
  await hub.simulate({ token: parseConnectionString(connectionString).proxyToken })
  await expect(page.getByText('Work laptop is connected.')).toBeVisible()
  await keepPicture(page, 'add-device')
  await expectAccessible(page)

  await page.getByRole('dialog').getByRole('button', { name: 'Sign in a phone' }).click()
  const link = await page.getByLabel('Link', { exact: true }).inputValue()
  const picture = await page.getByRole('img', { name: 'QR code' }).getAttribute('src')
  expect(decodeURIComponent(picture)).toContain(await QRCode.toString(link, { type: 'svg' }))
  await keepPicture(page, 'qr-code')
  const phone = await browser.newPage({ ...PHONE, userAgent: 'iPhone Safari' })
  await phone.goto(link)
  await expect(phone.getByRole('article', { name: 'Work laptop' })).toContainText('Online')

  await page.getByRole('button', { name: 'Close' }).click()
  const row = page.locator('.list > div').filter({ hasText: 'Safari on iPhone' })
  await keepPicture(page, 'home-desktop')
  await row.getByRole('button', { name: 'Sign out' }).click()
  await expect(phone.getByRole('heading', { name: 'Sign in to Claude Proxy' })).toBeVisible()
  await phone.close()

  await page.getByRole('button', { name: 'Manage Work laptop' }).click()
  await page.getByRole('menuitem', { name: 'Remove' }).click()
  await page.getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByText('No machines yet')).toBeVisible()
})

test.describe('on a phone', () => {
  test.use(PHONE)

  test('one list holds the prompts of every online machine', async ({ page, newRig }) => {
    const hub = await startHub(await newRig())
    const links = {}
    for (const name of ['laptop', 'server', 'asleep']) {
      const device = await hub.addDevice(name)
      links[name] = await hub.simulate(device, { windows: [waiting(`make ${name}`), windowOf('w2', { name: 'docs' })] })
      if (name === 'asleep') await hub.unplug(device, links[name])
    }
    await signIn(page, hub)
    const list = page.getByRole('region', { name: 'Needs you' })
    await expect(list.getByRole('link')).toHaveText(['laptop · app', 'server · app'])
    await expect(page.getByRole('article', { name: 'asleep' })).toContainText('Offline')
    await keepPicture(page, 'needs-you')
    await expectAccessible(page)

    await list.getByRole('button', { name: 'Allow' }).last().click()
    await links.server.waitFor({ type: 'answer', promptId: 'make server', decision: 'allow' })
    expect(links.laptop.all({ type: 'answer' })).toEqual([])
    await page.getByRole('heading', { name: 'Signed-in browsers' }).scrollIntoViewIfNeeded()
    await keepPicture(page, 'home-phone')

    await list.getByRole('link', { name: 'laptop · app' }).click()
    await page.getByRole('button', { name: 'Navigation' }).click()
    await page.getByRole('button', { name: 'Switch machine' }).click()
    await keepPicture(page, 'switcher')
    await page.getByRole('menuitemradio', { name: 'asleep' }).click()
    await expect(page.getByText('asleep is offline')).toBeVisible()
    await expect(page.locator('.page-header')).toContainText('asleep')
    await expect(list).toBeHidden()
  })

  test('a prompt takes no answer while its machine is offline, and keeps its note', async ({ page, newRig }) => {
    const hub = await startHub(await newRig())
    const device = await hub.addDevice('laptop')
    const reason = 'Waiting: the prompt box holds a draft.'
    const state = {
      windows: [waiting('make')],
      deliveries: [{ windowId: 'w1', deliveryId: 'd1', state: 'queued', preview: 'Next', reason }],
    }
    const link = await hub.simulate(device, state)
    await signIn(page, hub)
    await page.getByRole('link', { name: 'laptop · app' }).click()
    await expect(page.getByText(reason)).toBeVisible()
    const note = page.getByPlaceholder('Deny with a note')
    await note.fill('Not yet')

    await hub.unplug(device, link)
    await expect(page.getByText('You can answer once the machine is back.')).toBeVisible()
    await expect(page.getByRole('button', { name: 'Allow' })).toBeHidden()
    await hub.simulate(device, state)
    await expect(note).toBeVisible()
    await expect(note).toHaveValue('Not yet')

    await page.getByRole('link', { name: 'Changes' }).click()
    await page.getByRole('button', { name: 'Navigation' }).click()
    await page.goBack()
    await expect(page.getByRole('dialog')).toBeHidden()
  })

  test("an offline machine's chat is readable, and a message waits in sight", async ({ page, newRig }) => {
    const hub = await startHub(await newRig())
    const device = await hub.addDevice('laptop')
    const link = await hub.simulate(device)
    link.post(messageEvent('w1', 1, 'The migration is written.'))
    await link.settled()

    await signIn(page, hub)
    await page.getByRole('link', { name: '/code/app' }).click()
    await link.waitFor({ type: 'get_messages' })
    await hub.unplug(device, link)
    await expect(page.getByText('laptop is offline')).toBeVisible()
    await expect(page.getByText('The migration is written.')).toBeVisible()
    await send(page, 'Now run it')
    await expect(page.getByText('Queued until')).toBeVisible()
    await keepPicture(page, 'offline-chat')

    await (await hub.simulate(device)).waitFor({ type: 'send_message', text: 'Now run it' })
    await expect(page.getByText('laptop is offline')).toBeHidden()
  })

  test('it installs, and a push shows, opens its chat and is muted there', async ({ page, context, newRig }) => {
    const rig = await newRig()
    const service = await startPushService(rig)
    const hub = await startHub(rig, { env: service.env })
    const device = await hub.addDevice('laptop')
    const link = await hub.simulate(device, { windows: [windowOf('w1'), windowOf('w2')] })
    const ask = (windowId, command) => link.post({ type: 'interactive', windowId, prompt: permission(command) })
    await context.grantPermissions(['notifications'])
    // A browser subscribes only at its maker's push service, so this one step is played.
    await page.addInitScript((subscription) => {
      PushManager.prototype.subscribe = async () => subscription
    }, service.subscription('phone'))
    await signIn(page, hub)

    const devTools = await context.newCDPSession(page)
    const { installabilityErrors } = await devTools.send('Page.getInstallabilityErrors')
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([])
    const { errors, data } = await devTools.send('Page.getAppManifest')
    expect([errors, JSON.parse(data).display]).toEqual([[], 'standalone'])

    await page.getByRole('switch', { name: 'Notify this browser' }).click()
    await expect(page.getByRole('switch')).toBeChecked()
    ask('w1', 'make one')
    const push = await service.waitFor({ body: /make one/ })

    const registered = new Promise((resolve) => devTools.once('ServiceWorker.workerRegistrationUpdated', resolve))
    await devTools.send('ServiceWorker.enable')
    const [{ registrationId }] = (await registered).registrations
    await devTools.send('ServiceWorker.deliverPushMessage', {
      origin: hub.url,
      registrationId,
      data: JSON.stringify(push),
    })
    const [worker] = context.serviceWorkers()
    const shown = () => worker.evaluate(async () => (await registration.getNotifications()).map(({ title }) => title))
    await expect.poll(shown).toEqual(['app needs you on laptop'])

    await worker.evaluate(async () => {
      const [notification] = await registration.getNotifications()
      dispatchEvent(new NotificationEvent('notificationclick', { notification }))
    })
    await expect(page).toHaveURL(`${hub.url}/agent/#/d/${device.id}/w/w1`)
    // Once this has come through, so has the word that the chat is on screen.
    await send(page, 'I am here')
    await link.waitFor({ type: 'send_message' })
    ask('w1', 'make watched')
    ask('w2', 'make other')
    await service.waitFor({ body: /make other/ })
    expect(service.all({ body: /make watched/ })).toEqual([])
  })
})
