import { createHash, randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { ProxyError } from '../../protocol'
import { unquote } from '../../protocol/unquote'
import { readText } from '../../support/state-file'

/** 256 random bits, in characters that fit a header, a URL and a WebSocket subprotocol. */
export const newSecret = (): string => randomBytes(32).toString('hex')

/** Secrets are stored and compared as hashes, so neither a file nor a comparison's timing gives one away. */
export const hashSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex')

/** The token that the user chose, or else the one in `path`, which is made on first use. */
export function loadToken(path: string, chosen?: string): string {
  if (!chosen && !existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(path, `${newSecret()}\n`, { mode: 0o600, flag: 'wx' })
  }
  const token = chosen ?? unquote(readText(path))
  if (/^[ -~]+$/.test(token)) return token
  const remedy = chosen ? 'Choose another.' : `Delete ${path} to get a new one.`
  throw new ProxyError('bad_request', `The token must be one line of ASCII, to fit a header. ${remedy}`)
}
