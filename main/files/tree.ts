import { type Dirent, realpathSync, statSync } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { ProxyError } from '../protocol'
import { Pacer } from '../support/pacer'
import { expandPath } from '../support/user-path'
import { failure, isInside, realRoot, resolveInside } from './confine'

const DEFAULT_DEPTH = 9
const MAX_TREE_ENTRIES = 100_000

export type TreeNode =
  | { name: string; path: string; type: 'dir'; children: TreeNode[] }
  | { name: string; path: string; type: 'file'; size: number }

const isDotName = (name: string) => name.startsWith('.')
const isLeftOut = (name: string) => isDotName(name) || name === 'node_modules' || name === 'dist'
const byName = (a: { name: string }, b: { name: string }) => a.name.localeCompare(b.name)
const entriesOf = (folder: string): Promise<Dirent[]> => readdir(folder, { withFileTypes: true }).catch(() => [])

async function checkIsFolder(realPath: string, path: string): Promise<void> {
  const stats = await stat(realPath).catch(failure(path))
  if (!stats.isDirectory()) throw new ProxyError('bad_request', `${path} is a file, not a folder.`)
}

/** A link that leads out of the project is left out. A linked folder shows empty until it is asked for itself. */
export async function readTree(root: string, path = '/', depth = DEFAULT_DEPTH): Promise<TreeNode[]> {
  const [top, start] = await Promise.all([realRoot(root), resolveInside(root, path)])
  await checkIsFolder(start, path)
  const pacer = new Pacer()
  let count = 0

  // Synchronous, which is several times quicker. The listing before it is not: it may wait for the user's consent.
  function describe(folder: string, parent: string, entry: Dirent): TreeNode | undefined {
    const [name, path] = [entry.name, posix.join(parent, entry.name)]
    try {
      const real = entry.isSymbolicLink() ? realpathSync.native(join(folder, name)) : join(folder, name)
      if (entry.isSymbolicLink() && !isInside(top, real)) return undefined
      const stats = statSync(real)
      if (stats.isDirectory()) return { name, path, type: 'dir', children: [] }
      return stats.isFile() ? { name, path, type: 'file', size: stats.size } : undefined
    } catch {
      // A broken link, or a file that has just gone.
      return undefined
    }
  }

  async function list(folder: string, parent: string, levels: number): Promise<TreeNode[]> {
    const entries = (await entriesOf(folder)).filter(({ name }) => !isLeftOut(name))
    count += entries.length
    if (count > MAX_TREE_ENTRIES) {
      throw new ProxyError('too_large', `${path} holds over 100,000 entries. Ask for a subfolder or a smaller depth.`)
    }
    const nodes: TreeNode[] = []
    for (const entry of entries) {
      if (pacer.isDue) await pacer.rest()
      const node = describe(folder, parent, entry)
      if (node) nodes.push(node)
      if (levels > 1 && node?.type === 'dir' && entry.isDirectory()) {
        node.children = await list(join(folder, node.name), node.path, levels - 1)
      }
    }
    return nodes.sort((a, b) => a.type.localeCompare(b.type) || byName(a, b))
  }

  return list(start, posix.join('/', path), depth)
}

/** Paths of files from `root`, nearest first, for a folder that git cannot list. */
export async function walkFiles(root: string): Promise<string[]> {
  const [folders, files]: [string[], string[]] = [[''], []]
  for (const folder of folders) {
    if (folders.length + files.length > MAX_TREE_ENTRIES) break
    for (const entry of await entriesOf(join(root, folder))) {
      if (!isLeftOut(entry.name)) (entry.isDirectory() ? folders : files).push(join(folder, entry.name))
    }
  }
  return files
}

/** The folders in one folder, anywhere on the machine, for choosing where to work. */
export async function listDirectories(typed = '') {
  const path = expandPath(typed)
  await checkIsFolder(path, path)
  const isFolder = async (entry: Dirent) =>
    (entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(() => entry) : entry).isDirectory()
  const entries = (await entriesOf(path)).filter(({ name }) => !isDotName(name))
  const kept = await Promise.all(entries.map(isFolder))
  const dirs = entries.filter((_, index) => kept[index]).map(({ name }) => ({ name, path: join(path, name) }))
  return { path, dirs: dirs.sort(byName) }
}
