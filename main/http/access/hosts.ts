import { isIPv4, isIPv6 } from 'node:net'
import { unquote } from '../../protocol/unquote'

const parse = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined)

/** An address or a name as a URL writes it: `[::1]`, `example.org`. */
export const urlHostname = (address: string): string => {
  const plain = address.replace(/^::ffff:(?=\d+\.)/, '').toLowerCase()
  return isIPv6(plain) ? `[${plain}]` : plain
}

export const isLoopback = (hostname: string): boolean =>
  hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'))

/** Users list `name`, `name:port` or a whole URL. Without a scheme, an entry stands for both. */
function urlsOf(entries: string[]): URL[] {
  return entries
    .map(unquote)
    .flatMap((entry) => (entry.includes('://') ? entry : ['http', 'https'].map((s) => `${s}://${urlHostname(entry)}`)))
    .flatMap((url) => parse(url) ?? [])
}

/** Stops DNS rebinding: the name in `Host` must be one that the owner expects. `localAddress` took the connection. */
export function isAllowedHost(host: string, localAddress: string, allowed: string[]): boolean {
  const hostname = /^[\w.:[\]-]+$/.test(host) && parse(`http://${host}`)?.hostname
  if (!hostname) return false
  if (isLoopback(hostname) || hostname === urlHostname(localAddress)) return true
  return urlsOf(allowed).some((url) => url.hostname === hostname)
}

/** Our own page, or a listed one. A page on another port of this machine is a stranger. */
export function isAllowedOrigin(origin: string, host: string, allowed: string[]): boolean {
  const url = parse(origin)
  if (!url || !/^https?:$/.test(url.protocol)) return false
  return url.host === host.toLowerCase() || urlsOf(allowed).some((listed) => listed.origin === url.origin)
}
