// Renders every PNG in assets/ from the SVGs there. Run it after changing one, and commit the result.
import { readFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import which from 'which'

/** A Linux panel may be light or dark and does not tint icons, so these colours read on both. */
const TRAY_COLOURS = { disconnected: '#8c8c96', idle: '#7878ee', working: '#7878ee', attention: '#e5a000' }
const FULL_BLEED = '#plate { rx: 0 }'
const scaledMark = (scale) => `#mark { transform: scale(${scale}); transform-origin: center }`

const icons = [
  // macOS expects a margin around the plate.
  { to: 'icon-mac', size: 1024, css: 'svg { transform: scale(0.805) }' },
  { to: 'icon', size: 512 },
  { to: 'web/icon-192', size: 192 },
  { to: 'web/icon-512', size: 512 },
  { to: 'web/maskable-512', size: 512, css: FULL_BLEED + scaledMark(0.85) },
  { to: 'web/apple-touch-icon', size: 180, css: FULL_BLEED },
  { to: 'web/badge-96', size: 96, css: `#plate { display: none } ${scaledMark(1.4)}` },
  ...Object.entries(TRAY_COLOURS).flatMap(([shape, colour]) => [
    { from: `tray/${shape}`, to: `tray/${shape}Template`, size: 16 },
    { from: `tray/${shape}`, to: `tray/${shape}Template@2x`, size: 32 },
    { from: `tray/${shape}`, to: `tray/${shape}`, size: 48, css: `svg { color: ${colour}; transform: scale(0.84) }` },
  ]),
]

const browser = await chromium.launch({ executablePath: which.sync('chromium', { nothrow: true }) ?? undefined })
const page = await browser.newPage()
for (const { from = 'icon', to, size, css = '' } of icons) {
  await page.setViewportSize({ width: size, height: size })
  await page.setContent(
    `<style>body { margin: 0 } svg { display: block } ${css}</style>${readFileSync(`assets/${from}.svg`)}`,
  )
  await page.screenshot({ path: `assets/${to}.png`, omitBackground: true })
}
await browser.close()
