// `npm run screenshots`: retakes docs/images from the demo.
import { join } from 'node:path'
import { launchBrowser } from '../dashboard/browser'
import { ROOT } from '../rig'
import { createDemoRig, playStories } from './scene'

const DESKTOP = { viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 }
const PHONE = { viewport: { width: 390, height: 800 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true }

const rig = await createDemoRig()
const browser = await launchBrowser()
try {
  const { windowIds, signInLink } = await playStories(rig)

  async function shoot(name, options, route, prepare) {
    const page = await browser.newPage({ ...options, reducedMotion: 'reduce' })
    await page.goto(await signInLink())
    await page.getByRole('heading', { name: 'Overview' }).waitFor()
    await page.goto(new URL(`#${route}`, page.url()).href)
    await prepare(page)
    await page.mouse.move(0, 0)
    await page.screenshot({ path: join(ROOT, 'docs/images', `${name}.png`) })
    await page.close()
  }
  const highlighted = (page) => page.locator('.token').first().waitFor()

  await shoot(
    'overview',
    { ...DESKTOP, viewport: { width: 1440, height: 760 }, colorScheme: 'dark' },
    '/',
    async (page) => {
      await page.locator('.xterm', { hasText: 'old totals' }).waitFor()
      await highlighted(page)
    },
  )
  await shoot('chat', { ...DESKTOP, colorScheme: 'light' }, `/w/${windowIds[0]}/terminal`, async (page) => {
    await page.locator('.xterm', { hasText: 'old totals' }).waitFor()
    await page.getByRole('button', { name: /^Edit/ }).click()
    await highlighted(page)
  })
  await shoot('phone', { ...PHONE, colorScheme: 'dark' }, `/w/${windowIds[1]}`, highlighted)
} finally {
  await browser.close()
  await rig.close()
}
