import { unquote } from './unquote'

/** A hub's address and a device's token as one thing to paste. The token rides in the fragment, which is never sent. */
export const formatConnectionString = (serverUrl: string, token: string): string =>
  `${serverUrl}#token=${encodeURIComponent(token)}`

export function parseConnectionString(text: string): { serverUrl: string; proxyToken?: string } {
  const [serverUrl = '', token] = unquote(text).split('#token=')
  return token ? { serverUrl, proxyToken: decodeURIComponent(token) } : { serverUrl }
}
