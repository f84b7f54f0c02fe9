import { existsSync, readFileSync, renameSync } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { messageOf, ProxyError } from '../protocol'
import type { Host } from './host'

export const FORMAT_VERSION = 1

const versioned = z.object({ version: z.int() })

/** Drops a BOM, which editors on Windows add. */
export const readText = (path: string): string => new TextDecoder().decode(readFileSync(path))

/** A newer release's file is not damaged: stop rather than set it aside. */
export function checkFormat(path: string, contents: unknown): void {
  const { version } = versioned.parse(contents)
  if (version <= FORMAT_VERSION) return
  throw new ProxyError(
    'internal',
    `${path} was written by a newer Claude Proxy (format ${version}). Upgrade to open it.`,
  )
}

export function setAside(path: string, cause: unknown, host: Pick<Host, 'notices'>): void {
  if (cause instanceof ProxyError) throw cause
  const keptAs = `${path}.damaged-${Date.now()}`
  renameSync(path, keptAs)
  const why =
    cause instanceof z.ZodError ? 'unexpected contents' : cause instanceof SyntaxError ? 'not JSON' : messageOf(cause)
  host.notices.raise({ id: `damaged:${path}`, message: `${path} was damaged (${why}). It was set aside as ${keptAs}.` })
}

/** Returns the failure, which also shows as a notice until a write succeeds. */
export function tryWriting(
  path: string,
  { notices }: Pick<Host, 'notices'>,
  write: () => void,
): ProxyError | undefined {
  const id = `unwritable:${path}`
  try {
    write()
    notices.clear(id)
    return undefined
  } catch (error) {
    const message = `${path} cannot be written (${messageOf(error)}). Is the disk full?`
    notices.raise({ id, message })
    return new ProxyError('internal', message)
  }
}

/** A JSON file that is written atomically and carries a format version. */
export class StateFile<T> {
  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<T>,
    private readonly host: Pick<Host, 'notices'>,
  ) {}

  /** Undefined where the file is missing, or was damaged and has been set aside. */
  read(): T | undefined {
    if (!existsSync(this.path)) return undefined
    const text = readText(this.path)
    try {
      const contents = JSON.parse(text)
      checkFormat(this.path, contents)
      return this.schema.parse(contents.data)
    } catch (error) {
      setAside(this.path, error, this.host)
      return undefined
    }
  }

  write(data: T): void {
    writeFileAtomic.sync(this.path, JSON.stringify({ version: FORMAT_VERSION, data }), { mode: 0o600 })
  }
}
