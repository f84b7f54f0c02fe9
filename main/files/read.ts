import { isUtf8 } from 'node:buffer'
import { constants, open } from 'node:fs/promises'
import { resolve } from 'node:path'
import mime from 'mime/lite'
import untildify from 'untildify'
import { MAX_FILE_BYTES, ProxyError } from '../protocol'
import { failure, isInside, resolveInside, resolveWithin } from './confine'

const MIB = 1024 * 1024
const MAX_TEXT_FILE_BYTES = MIB

export interface FileContents {
  path: string
  mediaType: string
  data: Buffer
}

async function readBytes(realPath: string, shownAs: string, limit: number): Promise<Buffer> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const file = await open(realPath, constants.O_RDONLY | constants.O_NONBLOCK).catch(failure(shownAs))
  try {
    const stats = await file.stat()
    if (!stats.isFile()) throw new ProxyError('bad_request', `${shownAs} is not a file.`)
    if (stats.size > limit) throw new ProxyError('too_large', `${shownAs} is larger than ${limit / MIB} MiB.`)
    return await file.readFile()
  } finally {
    await file.close()
  }
}

function mediaTypeOf(path: string, data: Buffer): string {
  const type = mime.getType(path)
  if (type && /^(image|audio|text)\/|\/(json|pdf)$/.test(type)) return type
  // By extension alone, TypeScript is video and Rust is XML.
  return isUtf8(data) && !data.includes(0) ? 'text/plain' : (type ?? 'application/octet-stream')
}

async function readTyped(realPath: string, path: string): Promise<FileContents> {
  const data = await readBytes(realPath, path, MAX_FILE_BYTES)
  return { path, mediaType: mediaTypeOf(path, data), data }
}

export async function readTextFile(root: string, path: string) {
  const data = await readBytes(await resolveInside(root, path), path, MAX_TEXT_FILE_BYTES)
  return { path, content: data.toString(), size: data.length }
}

export const readRawFile = async (root: string, path: string): Promise<FileContents> =>
  readTyped(await resolveInside(root, path), path)

/** A file as Claude names it: absolute, under `~`, or relative to `cwd`. It may also lie in one of `otherRoots`. */
export const readNamedFile = async (cwd: string, path: string, otherRoots: string[] = []): Promise<FileContents> =>
  readTyped(await resolveWithin([cwd, ...otherRoots], resolve(cwd, untildify(path))), path)

/** `/app/page.tsx` in the project `/app` is first taken to start at the root, as the tree's paths do. */
export function readProjectFile(root: string, path: string, otherRoots: string[] = []): Promise<FileContents> {
  return readRawFile(root, path).catch((error: ProxyError) => {
    if (error.code !== 'not_found') throw error
    return readNamedFile(root, path, otherRoots).catch((second) => {
      throw isInside(root, resolve(root, path)) ? second : error
    })
  })
}
