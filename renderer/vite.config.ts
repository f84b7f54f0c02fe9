import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'
import { installableApp } from './hub/vite-plugin.ts'

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  plugins: [react(), installableApp()],
  worker: { format: 'es' },
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    target: ['chrome114', 'safari16.4', 'firefox115'],
    reportCompressedSize: false,
    // The largest chunks are grammars, which load in a worker, on demand.
    chunkSizeWarningLimit: 1100,
  },
})
