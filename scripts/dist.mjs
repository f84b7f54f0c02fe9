// `npm run dist`: packages dist/ for this system, into release/. Its arguments go to electron-builder.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'

const { env } = process
const isMac = process.platform === 'darwin'
const isSigned = isMac && Boolean(env.CSC_LINK || env.CSC_NAME)
const isNotarised = isSigned && Boolean(env.APPLE_API_KEY || env.APPLE_ID || env.APPLE_KEYCHAIN_PROFILE)

function run(program, ...args) {
  const { status } = spawnSync(program, args, { stdio: 'inherit' })
  if (status !== 0) process.exit(status ?? 1)
}

/** npm installs SQLite's binary for this Mac's architecture alone, and each .dmg needs its own. */
function addBothSqliteBinaries() {
  const { libsql } = JSON.parse(readFileSync('package.json', 'utf8')).dependencies
  const names = ['@libsql/darwin-arm64', '@libsql/darwin-x64']
  if (names.every((name) => existsSync(`node_modules/${name}`))) return
  run('npm', 'install', '--no-save', '--force', '--ignore-scripts', ...names.map((name) => `${name}@${libsql}`))
}

function signingFlags() {
  // Left to itself, electron-builder skips signing when it finds no certificate.
  if (isSigned) return ['-c.forceCodeSigning=true']
  // Apple silicon runs nothing without a signature. An ad-hoc one cannot load native modules under the hardened runtime.
  return isMac ? ['-c.mac.identity=-', '-c.mac.hardenedRuntime=false', '-c.mac.notarize=false'] : []
}

if (isMac) addBothSqliteBinaries()
run('npx', 'electron-builder', '--publish=never', ...signingFlags(), ...process.argv.slice(2))

if (!isSigned)
  console.log(`\nThis build is unsigned${isMac ? ', and other Macs will refuse it' : ''}. See docs/releasing.md.`)
else if (!isNotarised)
  console.log('\nThis build is signed but not notarised, and other Macs will refuse it. See docs/releasing.md.')
