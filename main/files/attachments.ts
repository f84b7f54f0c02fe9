import { randomBytes } from 'node:crypto'
import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { type Attachment, ProxyError } from '../protocol'
import type { Host } from '../support/host'
import { download } from './download'

type Place = Pick<Host, 'stateDir'>

const UPLOAD_URL = /^upload:([0-9a-f]{24})$/
/** At four bytes a character, a name stays under the usual limit of 255 bytes. */
const MAX_NAME_LENGTH = 56

/** The formats that the model takes, by their first bytes. */
const IMAGE_FORMATS = [
  { start: /^.PNG\r\n/s, extensions: ['.png'] },
  { start: /^\xff\xd8\xff/, extensions: ['.jpg', '.jpeg'] },
  { start: /^GIF8[79]a/, extensions: ['.gif'] },
  { start: /^RIFF.{4}WEBP/s, extensions: ['.webp'] },
]

export const attachmentsDir = (host: Place): string => join(host.stateDir, 'attachments')

/** Letters, digits, dots, dashes and underscores, so that the path needs no quoting. The extension is kept. */
export function safeName(name: string): string {
  const base = name.trim().split(/[/\\]/).at(-1) ?? ''
  const plain = base.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')
  const kept = [...plain.replace(/[._]+$/, '')].slice(-MAX_NAME_LENGTH).join('')
  return kept.replace(/^[.-]/, '_$&') || 'file'
}

/** Gives each attachment a folder of its own, and leaves none behind when `write` fails. */
async function store(host: Place, name: string, write: (path: string) => Promise<void>) {
  const id = randomBytes(12).toString('hex')
  const folder = join(attachmentsDir(host), id)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const path = join(folder, safeName(name))
  await write(path).catch(async (error) => {
    await rm(folder, { recursive: true, force: true })
    throw error
  })
  return { id, path }
}

/** The CLI knows an image by its extension, so one that lacks the right one gets it. */
async function identify(path: string): Promise<{ path: string; isImage: boolean }> {
  const file = await open(path)
  const { buffer } = await file.read({ buffer: Buffer.alloc(12) }).finally(() => file.close())
  const format = IMAGE_FORMATS.find(({ start }) => start.test(buffer.toString('latin1')))
  if (!format || format.extensions.includes(extname(path).toLowerCase())) return { path, isImage: Boolean(format) }
  const named = `${path}${format.extensions[0]}`
  await rename(path, named)
  return { path: named, isImage: true }
}

export async function storeUpload(host: Place, name: string, base64: string): Promise<Attachment> {
  if (/[^\w+/=\s-]/.test(base64)) throw new ProxyError('bad_request', 'data must be base64, with no data: prefix.')
  const { id, path } = await store(host, name, (path) => writeFile(path, base64, { encoding: 'base64', mode: 0o600 }))
  await identify(path)
  return { url: `upload:${id}`, name }
}

/** Downloads an http(s) URL, or finds what `storeUpload` stored. Fails with `download_failed`. */
export async function fetchAttachment(
  host: Place,
  { url, name }: Attachment,
  signal?: AbortSignal,
): Promise<{ path: string; isImage: boolean }> {
  const uploadId = UPLOAD_URL.exec(url)?.[1]
  if (uploadId) {
    const folder = join(attachmentsDir(host), uploadId)
    const [stored] = await readdir(folder).catch(() => [])
    if (!stored) throw new ProxyError('download_failed', `The upload of ${name} is gone. Upload it again.`)
    return identify(join(folder, stored))
  }
  const source = URL.canParse(url) ? new URL(url) : undefined
  if (!source || !/^https?:$/.test(source.protocol)) {
    throw new ProxyError('download_failed', `The url of ${name} must be http, https or one that upload_file gave.`)
  }
  const { path } = await store(host, name.trim() || source.pathname, (path) => download(source, path, signal))
  return identify(path)
}
