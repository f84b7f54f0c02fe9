import { join } from 'node:path'
import { readVariables } from '../core/variables'
import { loadToken } from '../http/access/token'
import { ProxyError } from '../protocol'

export interface HubConfig {
  stateDir: string
  /** Holds all of the hub's data. */
  folder: string
  token: string
  /** An origin: no path, no slash at the end. */
  publicUrl: string | undefined
  allowedHosts: string[]
  logLevel: string | undefined
}

export function parsePublicUrl(text: string): string {
  const given = text.includes('://') ? text : `https://${text}`
  const url = URL.canParse(given) ? new URL(given) : undefined
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new ProxyError('bad_request', 'PUBLIC_URL must be the address of the hub, such as https://hub.example.com.')
  }
  // The address bar shows /agent/, so that is what people paste.
  if (/^\/(agent\/?)?$/.test(url.pathname)) return url.origin
  throw new ProxyError(
    'bad_request',
    `PUBLIC_URL has the path ${url.pathname}. The hub needs a host or port of its own.`,
  )
}

export function readHubConfig(): HubConfig {
  const { stateDir, variables } = readVariables()
  const folder = join(stateDir, 'hub')
  const publicUrl = variables.PUBLIC_URL && parsePublicUrl(variables.PUBLIC_URL)
  return {
    stateDir,
    folder,
    token: loadToken(join(folder, 'token'), variables.HUB_TOKEN),
    publicUrl,
    allowedHosts: [publicUrl, ...(variables.ALLOWED_HOSTS?.split(/[\s,]+/) ?? [])].flatMap((host) => host || []),
    logLevel: variables.LOG_LEVEL,
  }
}
