import { once } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { _electron, test as base, expect } from '@playwright/test'
import { createRig, ROOT, startBackend } from '../rig'
import { addDisplay } from './display'

export { expect }

export const electronPath = () => createRequire(import.meta.url)('electron')

/** Starts the real app in the rig. `flags` go to the app, and `env` is laid over the rig's. */
export async function launchApp(rig, { flags = [], env = {} } = {}) {
  const electron = await _electron.launch({
    executablePath: electronPath(),
    args: ['-r', join(import.meta.dirname, 'probe.cjs'), ROOT, '--use-mock-keychain', ...flags],
    env: { ...rig.env, ...env },
    cwd: rig.home,
  })
  const child = electron.process()
  const exited = once(child, 'exit')
  rig.onClose(() => Promise.race([electron.close(), exited]).catch(() => {}))
  await expect.poll(() => electron.evaluate(() => Boolean(globalThis.probe.menu))).toBe(true)

  const app = {
    electron,
    exited,
    /** The dashboard's page, once there is one. */
    page: async () => electron.windows()[0] ?? electron.waitForEvent('window'),
    windowCount: () => electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length),
    trayIcon: () => electron.evaluate(() => globalThis.probe.icon.replace(/(Template)?\.png$/, '')),
    trayLabels: () => electron.evaluate(() => globalThis.probe.menu.items.map(({ label }) => label).filter(Boolean)),
    async clickTray(label) {
      await expect.poll(app.trayLabels).toContain(label)
      await electron.evaluate((_, label) => {
        const item = globalThis.probe.menu.items.find((item) => item.label === label)
        setImmediate(() => item.click())
      }, label)
    },
    notifications: () =>
      electron.evaluate(() => globalThis.probe.notifications.map(({ title, body }) => `${title}: ${body}`)),
    keepsAwake: () =>
      electron.evaluate(({ powerSaveBlocker }) =>
        globalThis.probe.blockers.some((id) => powerSaveBlocker.isStarted(id)),
      ),
    /** Runs a protocol command through the page's bridge. */
    call: async (type, fields = {}) =>
      (await app.page()).evaluate(
        (command) =>
          new Promise((resolve) => {
            window.desktop.onEvent((event) => event.replyTo === command.id && resolve(event))
            window.desktop.send(JSON.stringify(command))
          }),
        { id: crypto.randomUUID(), type, ...fields },
      ),
  }
  return app
}

/** `rig` has a display of its own, and its apps take a free port. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  rig: async ({}, use) => {
    const rig = await createRig()
    rig.env.CLAUDE_PROXY_PORT = '0'
    await addDisplay(rig)
    await use(rig)
    await rig.close()
  },
  backend: async ({ rig }, use) => {
    const backend = await startBackend()
    rig.onClose(backend.close)
    await use(backend)
  },
})
