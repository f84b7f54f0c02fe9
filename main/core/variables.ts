import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'dotenv'
import { ProxyError } from '../protocol'
import { unquote } from '../protocol/unquote'
import { readText } from '../support/state-file'
import { expandPath } from '../support/user-path'

/** Settings by their variable's name. Blank ones are left out. */
export type Variables = Record<string, string | undefined>

function tidy(source: Variables): Variables {
  const entries = Object.entries(source).map(([name, value]) => [name, unquote(value ?? '')])
  return Object.fromEntries(entries.filter(([, value]) => value))
}

function readEnvFile(path: string | undefined): Variables {
  if (!path || !existsSync(path)) return {}
  const text = readText(path)
  if (text.includes('\0')) throw new ProxyError('bad_request', `${path} is not UTF-8 text. Save it as UTF-8.`)
  // dotenv starts a comment at any #, which would cut a token or a connection string short. A shell does not.
  const quoted = text.replace(/^([\s\w]+=[ \t]*)([^\s"'`#]+#[^\s']*)/gm, "$1'$2'")
  return tidy(Object.fromEntries(Object.entries(parse(quoted)).map(([name, value]) => [name.toUpperCase(), value])))
}

/**
 * The environment, over the checkout's `.env` (which `npm start` names in CLAUDE_PROXY_ENV_FILE), over the state
 * folder's. Nothing is put into `process.env`, so no child inherits a token from a file.
 */
export function readVariables(env: Variables = process.env): { stateDir: string; variables: Variables } {
  const given = { ...readEnvFile(env.CLAUDE_PROXY_ENV_FILE), ...tidy(env) }
  const stateDir = given.CLAUDE_PROXY_HOME ? expandPath(given.CLAUDE_PROXY_HOME) : join(homedir(), '.claude-proxy')
  return { stateDir, variables: { ...readEnvFile(join(stateDir, '.env')), ...given } }
}
