import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { test as base, expect } from '@playwright/test'
import { apiClient } from '../api/client'
import { Transcript } from '../history/transcript'
import { createRig } from '../rig'

export { expect }

/** A 2×2 red PNG. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEElEQVR4nGP4z8AARAwQCgAf7gP9i18U1AAAAABJRU5ErkJggg==',
  'base64',
)

export const tool = (name, input) => `do:tool ${name} ${JSON.stringify(input)}`
export const say = (text) => `do:say ${JSON.stringify(text)}`

let folderCount = 0

export const test = base.extend({
  /** One headless product for all of the dashboard's tests. */
  product: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const rig = await createRig()
      const product = {
        rig,
        async start() {
          product.server = await rig.start({ args: product.url ? ['--port', new URL(product.url).port] : [] })
          product.url = product.server.url
          product.api = apiClient(product.url)
          product.peer = await product.api.peer()
        },
      }
      await product.start()
      await use(product)
      await rig.close()
    },
    { scope: 'worker' },
  ],

  /** Fails a test whose page throws, breaks its content policy or asks another origin for anything. */
  page: async ({ page, product }, use) => {
    const faults = []
    page.on('pageerror', (error) => faults.push(error.stack))
    page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()))
    page.on('request', (request) => {
      if (/^http/.test(request.url()) && !request.url().startsWith(product.url)) faults.push(request.url())
    })
    await use(page)
    expect(faults).toEqual([])
  },

  app: async ({ page, product, isMobile }, use) => {
    const { rig } = product
    let isSignedIn = false
    const app = {
      rig,
      /** A name that no other test has. */
      unique: (name) => `${name}${++folderCount}`,
      call: (type, fields) => product.peer.call(type, fields),
      transcript: (cwd) => new Transcript(join(rig.home, '.claude'), cwd),
      box: page.getByRole('textbox', { name: 'Message' }),
      log: page.getByRole('log'),
      button: (name) => page.getByRole('button', { name, exact: true }),

      async goTo(route) {
        if (!isSignedIn) {
          await page.goto((await product.api.post('/api/sign-in-links')).body.url)
          await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible()
          isSignedIn = true
        }
        await page.goto(`${product.url}/#${route}`)
      },
      openWindow: (fields = {}) => product.peer.openWindow({ cwd: rig.folder(app.unique('app')), ...fields }),
      async openChat(fields) {
        const window = await app.openWindow(fields)
        await app.goTo(`/w/${window.windowId}`)
        return window
      },
      async send(text) {
        await app.box.fill(text)
        await app.box.press('Enter')
      },
      /** The sidebar, which on a phone has to be opened. */
      async sidebar() {
        if (isMobile) await app.button('Navigation').click()
        return page.getByRole('navigation', { name: 'Main' })
      },
      showPane: (name) => page.getByRole('navigation', { name: 'Panes' }).getByRole('link', { name }).click(),

      /** Runs axe. With SHOTS set to a folder, it does so in both themes and saves a picture of each. */
      async audit(name) {
        const { SHOTS } = process.env
        for (const colorScheme of SHOTS ? ['light', 'dark'] : [isMobile ? 'dark' : 'light']) {
          await page.emulateMedia({ colorScheme })
          await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
          if (SHOTS)
            await page.screenshot({ path: join(SHOTS, `${isMobile ? 'phone' : 'desk'}-${name}-${colorScheme}.png`) })
          // A terminal's colours are its program's choice.
          const { violations } = await new AxeBuilder({ page }).exclude('.xterm-screen').setLegacyMode().analyze()
          const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
          expect.soft(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([])
        }
        const sideways = await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)
        expect(sideways).toBe(0)
      },
    }
    await use(app)
    for (const { windowId } of (await app.call('sync_state')).windows) await app.call('kill_window', { windowId })
  },
})

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true }

export function atBothSizes(defineTests) {
  for (const [size, options] of Object.entries({ desktop: { viewport: { width: 1360, height: 860 } }, phone: PHONE })) {
    test.describe(size, () => {
      test.use({ ...options, reducedMotion: 'reduce' })
      defineTests()
    })
  }
}

/** Passes the page's socket through to the real server, with ways to break it. Call it before the page loads. */
export async function faultyLink(page) {
  const link = { isDown: false, losesAnswers: false, sent: [], cut: () => {} }
  await page.routeWebSocket(/\/api\/ws/, (socket) => {
    if (link.isDown) return socket.close()
    const server = socket.connectToServer()
    link.cut = () => Promise.all([socket.close(), server.close()])
    socket.onMessage((frame) => {
      link.sent.push(JSON.parse(frame))
      server.send(frame)
    })
    server.onMessage((frame) => link.losesAnswers || socket.send(frame))
  })
  return link
}

/** Headless Chromium never hides a page by itself. */
export const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)
