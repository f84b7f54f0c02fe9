import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plugin } from 'vite'

const ICONS = join(import.meta.dirname, '../../assets/web')

const MANIFEST = {
  name: 'Claude Proxy',
  short_name: 'Claude Proxy',
  description: 'Watch and drive Claude Code on your machines',
  start_url: './',
  scope: './',
  display: 'standalone',
  background_color: '#141417',
  theme_color: '#141417',
  icons: [
    { src: 'icon-192.png', sizes: '192x192', type: 'image/png' },
    { src: 'icon-512.png', sizes: '512x512', type: 'image/png' },
    { src: 'maskable-512.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
  ],
}

/** Writes what makes the hub's page installable. An installed app refers to these files by name, so they have no hash. */
export const installableApp = (): Plugin => ({
  name: 'installable-app',
  apply: 'build',
  buildStart() {
    this.emitFile({ type: 'chunk', id: join(import.meta.dirname, 'service-worker.ts'), fileName: 'service-worker.js' })
    this.emitFile({ type: 'asset', fileName: 'manifest.webmanifest', source: JSON.stringify(MANIFEST) })
    for (const fileName of readdirSync(ICONS)) {
      this.emitFile({ type: 'asset', fileName, source: readFileSync(join(ICONS, fileName)) })
    }
  },
})
