// node-pty 1.1.0 ships its macOS helper without the execute bit, and then no terminal can start.
import { chmodSync, existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const nodePty = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'))
for (const target of ['darwin-arm64', 'darwin-x64']) {
  const helper = join(nodePty, 'prebuilds', target, 'spawn-helper')
  if (existsSync(helper)) chmodSync(helper, 0o755)
}
