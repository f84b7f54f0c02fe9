// Builds dist/. `--main` leaves the renderer out.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { build, transform } from 'esbuild'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = {
  cli: 'main/cli/index.ts',
  'search-worker': 'main/history/search/worker.ts',
  main: 'main/index.ts',
}

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['electron', 'node-pty', 'libsql'],
  logLevel: 'warning',
}

/**
 * What is behind an `import()` becomes a file of its own, which costs no time or memory until it is needed. esbuild
 * splits only ES modules, so each piece is then turned into CommonJS, which also loads from inside an asar.
 */
async function buildMain() {
  const { outputFiles } = await build({
    ...common,
    entryPoints: entries,
    format: 'esm',
    splitting: true,
    write: false,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    chunkNames: 'part-[name]-[hash]',
    mainFields: ['module', 'main'],
    inject: ['scripts/import-meta-url.js'],
    define: { 'import.meta.url': 'importMetaUrl', BUILD_VERSION: JSON.stringify(version) },
  })
  // Names are kept, so that a stack trace in the log can be read.
  const toCommonJs = { format: 'cjs', target: 'node20', supported: { 'dynamic-import': false }, minifyWhitespace: true }
  const current = outputFiles.map(({ path }) => basename(path))
  mkdirSync('dist', { recursive: true })
  for (const name of readdirSync('dist')) {
    if (name.startsWith('part-') && !current.includes(name)) rmSync(join('dist', name))
  }
  await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await transform(text, { ...toCommonJs, lineLimit: 200 })
      writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 })
    }),
  )
}

async function buildRenderer() {
  const vite = await import('vite')
  await vite.build({ configFile: 'renderer/vite.config.ts', logLevel: 'warn' })
  // The local API and the hub serve these to browsers that accept gzip.
  for (const name of readdirSync('dist/renderer', { recursive: true }).filter((name) => /\.(js|css)$/.test(name))) {
    writeFileSync(`dist/renderer/${name}.gz`, gzipSync(readFileSync(`dist/renderer/${name}`)))
  }
}

rmSync('dist/swagger', { recursive: true, force: true })
cpSync('node_modules/@fastify/swagger-ui/static', 'dist/swagger', {
  recursive: true,
  filter: (path) => !path.endsWith('.map'),
})
await Promise.all([
  buildMain(),
  process.argv.includes('--main') || buildRenderer(),
  // A sandboxed preload can load no other file.
  build({ ...common, entryPoints: ['preload/index.ts'], outfile: 'dist/preload.cjs' }),
])
