import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { ROOT } from '../rig'
import { keepPicture, PHONE, send, signIn, startDevice, test } from './browser'
import { startHub } from './rig'

test.use(PHONE)

const IMAGE = join(ROOT, 'assets/web/icon-192.png')

test('a phone drives one of two real machines, through a hub that is killed in the middle', async ({
  page,
  newRig,
}) => {
  const [laptop, server] = [await newRig(), await newRig()]
  const hub = await startHub(await newRig())
  await startDevice(laptop, hub, 'laptop')
  await startDevice(server, hub, 'server')
  const cwd = server.folder()

  await signIn(page, hub)
  for (const name of ['laptop', 'server']) await expect(page.getByRole('article', { name })).toContainText('Online')
  await page.getByRole('article', { name: 'server' }).getByRole('link', { name: 'New window' }).click()
  await page.getByLabel('Folder', { exact: true }).fill(cwd)
  await page.getByRole('button', { name: 'Start Claude' }).click()

  await page.locator('input[type=file]').setInputFiles(IMAGE)
  await expect(page.getByRole('button', { name: 'Remove icon-192.png' })).toBeVisible()
  const command = 'echo ran >> runs.txt; echo $((6 * 7))'
  await send(page, `do:tool Bash ${JSON.stringify({ command })}\nLook at this.`)
  const allow = page.getByRole('button', { name: 'Allow', exact: true })
  await expect(allow).toBeVisible()
  await keepPicture(page, 'real-prompt')

  await hub.stop('SIGKILL')
  await expect(page.getByText('Reconnecting…')).toBeVisible()
  await hub.start()
  await expect(page.getByText('Reconnecting…')).toBeHidden()
  await expect(page.getByText('server is offline')).toBeHidden()
  await allow.click()

  await expect(page.getByText('tool said: 42')).toHaveCount(1)
  await expect(page.getByText('Look at this.')).toHaveCount(1)
  await keepPicture(page, 'real-reply')
  expect(readFileSync(join(cwd, 'runs.txt'), 'utf8')).toBe('ran\n')
  const blocks = server.requests.findLast(({ tools }) => tools?.length).messages.flatMap(({ content }) => content)
  expect(blocks.filter(({ type }) => type === 'image')).toHaveLength(1)
  expect(laptop.requests).toEqual([])
})

test('terminal, shell, files and history work through the hub; an outage delays a message and no more', async ({
  page,
  newRig,
}) => {
  const rig = await newRig()
  const hub = await startHub(rig)
  const device = await startDevice(rig, hub, 'laptop')
  const cwd = rig.folder()
  writeFileSync(join(cwd, 'notes.txt'), 'Seen from a phone')
  await expect.poll(() => hub.isOnline(device)).toBe(true)
  const { windowId } = await (await hub.view(device)).openWindow({ cwd })
  await signIn(page, hub)
  const open = (route) => page.goto(`${hub.url}/agent/#/d/${device.id}${route}`)

  await open(`/w/${windowId}`)
  await send(page, 'first message')
  await expect(page.getByText('echo: first message')).toBeVisible()
  await open(`/w/${windowId}/terminal`)
  await expect(page.locator('.xterm')).toContainText('echo: first message')
  await open(`/w/${windowId}/shell`)
  await expect(page.locator('.xterm')).toContainText('code/app')
  await page.locator('.xterm').click()
  await page.keyboard.type('echo $((40 + 2))!\n')
  await expect(page.locator('.xterm')).toContainText('42!')
  await open(`/w/${windowId}/files`)
  await page.getByText('notes.txt').click()
  await expect(page.getByText('Seen from a phone')).toBeVisible()
  await open('/history')
  await expect(page.getByRole('main').getByText('first message')).toBeVisible()
  await open('/settings')
  await expect(page.getByText('through its link to this hub')).toBeVisible()
  await expect(page.getByRole('switch', { name: 'Connect', exact: true })).toBeHidden()

  await device.app.stop('SIGKILL')
  await open(`/w/${windowId}`)
  await page.reload()
  await expect(page.getByText('laptop is offline')).toBeVisible()
  await expect(page.getByText('echo: first message')).toBeVisible()
  await send(page, 'sent while offline')
  await expect(page.getByText('Queued until')).toBeVisible()
  await hub.restart()
  await device.start()
  await expect(page.getByText('echo: sent while offline')).toBeVisible()
  await expect(page.getByText('sent while offline', { exact: true })).toHaveCount(1)
  expect(rig.prompts()).toEqual(['first message', 'sent while offline'])
})
