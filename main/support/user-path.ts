import { realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import untildify from 'untildify'
import { ProxyError } from '../protocol'
import { unquote } from '../protocol/unquote'

/** A path as people type it: with `~`, quotes or stray spaces, or relative to home. */
export const expandPath = (typed: string): string => resolve(homedir(), untildify(unquote(typed)))

/** The real path of a folder, or an error that says why there is none. */
export async function resolveFolder(typed: string): Promise<string> {
  // A folder's own name may end in a space, so the path as given comes first.
  const path = await realpath(resolve(homedir(), typed))
    .catch(() => realpath(expandPath(typed)))
    .catch((error: NodeJS.ErrnoException) => {
      const why = error.code === 'EACCES' ? 'cannot be read' : 'does not exist'
      throw new ProxyError('missing_folder', `The folder ${expandPath(typed)} ${why}. Check the path, or create it.`)
    })
  if (!(await stat(path)).isDirectory()) throw new ProxyError('missing_folder', `${path} is a file, not a folder.`)
  return path
}
