import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { pipeline } from 'node:stream/promises'
import { HttpProxyAgent } from 'http-proxy-agent'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { getProxyForUrl } from 'proxy-from-env'
import { MAX_DOWNLOAD_BYTES, messageOf, ProxyError } from '../protocol'

const STALL_MS = 30_000
const MAX_REDIRECTS = 5

const tooLarge = () => new Error('it is larger than 100 MB')

async function get(url: URL, signal: AbortSignal, redirects = 0): Promise<IncomingMessage> {
  const [client, ProxyAgent] = url.protocol === 'https:' ? [https, HttpsProxyAgent] : [http, HttpProxyAgent]
  const proxy = getProxyForUrl(url.href)
  const request = client.get(url, { signal, agent: proxy ? new ProxyAgent(proxy) : false })
  // A request that is aborted while its proxy connects reports that only later, if at all.
  request.on('error', () => {})
  const [response] = (await once(request, 'response', { signal })) as [IncomingMessage]
  const { statusCode = 0, headers } = response
  if (statusCode === 200) return response
  response.destroy()
  if (Math.floor(statusCode / 100) !== 3 || !headers.location) {
    const hint = statusCode === 401 || statusCode === 403 ? '; the link may have expired' : ''
    throw new Error(`the server answered ${statusCode}${hint}`)
  }
  if (redirects === MAX_REDIRECTS) throw new Error('it redirects too often')
  return get(new URL(headers.location, url), signal, redirects + 1)
}

/** Errors name the URL without its query and its user, which may hold a signature or a password. */
export async function download(url: URL, path: string, signal?: AbortSignal, stallMs = STALL_MS): Promise<void> {
  const abort = new AbortController()
  const cancel = () => abort.abort(new Error('it was cancelled'))
  const stall = setTimeout(() => abort.abort(new Error(`nothing arrived for ${stallMs / 1000} seconds`)), stallMs)
  signal?.addEventListener('abort', cancel)
  if (signal?.aborted) cancel()

  async function* counted(body: AsyncIterable<Buffer>) {
    let size = 0
    for await (const chunk of body) {
      stall.refresh()
      size += chunk.length
      if (size > MAX_DOWNLOAD_BYTES) throw tooLarge()
      yield chunk
    }
  }

  try {
    const response = await get(url, abort.signal)
    if (Number(response.headers['content-length']) > MAX_DOWNLOAD_BYTES) throw tooLarge()
    await pipeline(response, counted, createWriteStream(path, { mode: 0o600 }), { signal: abort.signal })
  } catch (error) {
    const cause = abort.signal.aborted ? abort.signal.reason : error
    const why = cause.code === 'ECONNRESET' ? 'the connection was cut' : messageOf(cause) || cause.code
    throw new ProxyError('download_failed', `${url.origin}${url.pathname} could not be downloaded: ${why}.`)
  } finally {
    clearTimeout(stall)
    signal?.removeEventListener('abort', cancel)
    cancel()
  }
}
