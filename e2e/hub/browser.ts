import { test as base, expect } from '@playwright/test'
import { createRig } from '../rig'

export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true }

/** `newRig` makes a machine that is taken down after the test. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  newRig: async ({}, use) => {
    const rigs = []
    await use(async () => {
      rigs.unshift(await createRig())
      return rigs[0]
    })
    for (const rig of rigs) await rig.close()
  },
})

export async function signIn(page, hub) {
  await page.goto(await hub.signInLink())
  await expect(page.getByRole('heading', { name: 'Machines', exact: true })).toBeVisible()
}

/** A real headless device, connected to the hub. */
export async function startDevice(rig, hub, name, env = {}) {
  const device = await hub.addDevice(name)
  const start = () => rig.start({ env: { SERVER_URL: device.connectionString, ...env } })
  return { ...device, start, app: await start() }
}

export async function send(page, text) {
  await page
    .getByRole('textbox', { name: 'Message' })
    .or(page.getByRole('combobox', { name: 'Message' }))
    .fill(text)
  await page.getByRole('button', { name: 'Send', exact: true }).click()
}

/** With SCREENSHOTS set to a folder, keeps a picture of the page there. */
export const keepPicture = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, animations: 'disabled' })
