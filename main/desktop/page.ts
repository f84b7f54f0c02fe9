import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { protocol, session } from 'electron'
import mime from 'mime/lite'
import { appFile } from './files'

const SCHEME = 'app'

/** A scheme of our own, because a `file:` page could read any file and gets no response headers. */
export const PAGE_URL = `${SCHEME}://dashboard/index.html`

/** The page narrows this further. Only a header also binds its workers. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  // xterm.js writes its styles into the page.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "media-src 'self' data: blob:",
  "font-src 'self' data:",
  "connect-src 'self' data: blob:",
  "worker-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

export const isPageUrl = (url: string): boolean => url.split('#')[0] === PAGE_URL

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  const privileges = { standard: true, secure: true, supportFetchAPI: true, codeCache: true }
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges }])
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // Normalised from the root, a path cannot climb out of the folder.
    const path = posix.normalize(new URL(url).pathname)
    const body = await readFile(appFile('dist/renderer', path)).catch(() => undefined)
    if (!body) return new Response(null, { status: 404 })
    const type = mime.getType(path) ?? 'application/octet-stream'
    return new Response(body, { headers: { 'content-type': type, 'content-security-policy': CONTENT_SECURITY_POLICY } })
  })
  const isAllowed = (permission: string) => permission === 'clipboard-sanitized-write'
  session.defaultSession.setPermissionRequestHandler((_, permission, decide) => decide(isAllowed(permission)))
  session.defaultSession.setPermissionCheckHandler((_, permission) => isAllowed(permission))
}
