// Builds dist/. `--main` leaves the renderer out.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = {
  cli: 'main/cli/index.ts',
  'search-worker': 'main/history/search/worker.ts',
  main: 'main/index.ts',
  preload: 'preload/index.ts',
}

rmSync('dist/swagger', { recursive: true, force: true })
cpSync('node_modules/@fastify/swagger-ui/static', 'dist/swagger', { recursive: true })
await build({
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['electron', 'node-pty', 'libsql'],
  inject: ['scripts/import-meta-url.js'],
  define: { 'import.meta.url': 'importMetaUrl', BUILD_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
})

if (!process.argv.includes('--main') && existsSync('renderer/vite.config.ts')) {
  const vite = await import('vite')
  await vite.build({ configFile: 'renderer/vite.config.ts', logLevel: 'warn' })
  // The local API and the hub serve these to browsers that accept gzip.
  for (const name of readdirSync('dist/renderer', { recursive: true }).filter((name) => /\.(js|css)$/.test(name))) {
    writeFileSync(`dist/renderer/${name}.gz`, gzipSync(readFileSync(`dist/renderer/${name}`)))
  }
}
