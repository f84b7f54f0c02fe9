import { createHash } from 'node:crypto'
import { lstatSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { ProxyError } from '../protocol/errors'

/** macOS allows a Unix socket's path 103 bytes. */
const MAX_PATH_BYTES = 100

/** Where hooks and subcommands reach the core: in the state folder, or in a private one if that path is too long. */
export function socketPath(stateDir: string): string {
  const usual = join(stateDir, 'core.sock')
  if (Buffer.byteLength(usual) <= MAX_PATH_BYTES) return usual
  const folder = `/tmp/claude-proxy-${process.getuid?.()}`
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const stats = lstatSync(folder)
  if (stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new ProxyError('forbidden', `${folder} is not private. Remove it, or choose a shorter CLAUDE_PROXY_HOME.`)
  }
  return join(folder, `${createHash('sha256').update(stateDir).digest('hex').slice(0, 16)}.sock`)
}
