import { realpath } from 'node:fs/promises'
import { isAbsolute, join, relative, sep } from 'node:path'
import { ProxyError } from '../protocol'

export function isInside(root: string, path: string): boolean {
  const steps = relative(root, path)
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps)
}

/** Turns a failed file operation into an error that names the path as the caller gave it. */
export const failure =
  (path: string) =>
  (error: NodeJS.ErrnoException): never => {
    if (error.code === 'EACCES' || error.code === 'EPERM') {
      throw new ProxyError('forbidden', `${path} cannot be read: permission denied.`)
    }
    if (error.code === 'ERR_INVALID_ARG_VALUE') throw new ProxyError('bad_request', 'A path cannot contain NUL.')
    if (error.code === 'ENXIO') throw new ProxyError('bad_request', `${path} is not a file.`)
    if (!/^(ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG)$/.test(error.code ?? '')) throw error
    throw new ProxyError('not_found', `${path} does not exist.`)
  }

export const outside = (path: string) => new ProxyError('forbidden', `${path} is outside the project.`)

export const realRoot = (root: string): Promise<string> => realpath(root).catch(failure(root))

/** The real path of `path`, which starts at `root` or else is absolute. Neither `..` nor a link may lead out. */
export async function resolveInside(root: string, path: string): Promise<string> {
  const top = await realRoot(root)
  // Before any look at the disk, so that the answer does not tell what exists out there.
  if (!isInside(top, join(top, path))) throw outside(path)
  const real = await realpath(join(top, path))
    // Claude's tool calls name files in full.
    .catch((error) => (isAbsolute(path) && isInside(top, path) ? realpath(path) : Promise.reject(error)))
    .catch(failure(path))
  if (!isInside(top, real)) throw outside(path)
  return real
}

/** The real path of the absolute `path`, which must lie in one of `roots`. */
export async function resolveWithin(roots: string[], path: string): Promise<string> {
  const tops = await Promise.all(roots.map((root) => realpath(root).catch(() => root)))
  const real = await realpath(path).catch((error) => {
    if (![...roots, ...tops].some((root) => isInside(root, path))) throw outside(path)
    return failure(path)(error)
  })
  if (!tops.some((top) => isInside(top, real))) throw outside(path)
  return real
}
