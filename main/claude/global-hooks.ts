import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from 'jsonc-parser'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { messageOf, ProxyError } from '../protocol'
import { ELSEWHERE, GLOBAL_EVENTS, hookEntry } from './hooks'

type Path = (string | number)[]

const hookSettings = z.object({ hooks: z.record(z.string(), z.array(z.unknown())).optional() })
const group = z.object({ hooks: z.array(z.object({ command: z.string().catch('') })) })
const isOurs = ({ command }: { command: string }) => command.includes(`claude-proxy-hook.sh' ${ELSEWHERE} `)

const hooksIn = (text: string) => hookSettings.parse(JSON.parse(text)).hooks ?? {}
const endOf = (node: Node) => node.offset + node.length

function nodeAt(text: string, path: Path): Node | undefined {
  const root = parseTree(text)
  return root && findNodeAtLocation(root, path)
}

/** Adds to the object or array at `path`. jsonc-parser's own `modify` would reformat the neighbours. */
function append(text: string, path: Path, value: unknown, key?: string): string {
  const parent = nodeAt(text, path) as Node
  const eol = text.includes('\r\n') ? '\r\n' : '\n'
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const newline = eol + unit.repeat(path.length + 1)
  const entry = newline + (key ? `"${key}": ` : '') + JSON.stringify(value, null, unit).replaceAll('\n', newline)
  const last = parent.children?.at(-1)
  if (last) return `${text.slice(0, endOf(last))},${entry}${text.slice(endOf(last))}`
  return text.slice(0, parent.offset + 1) + entry + eol + unit.repeat(path.length) + text.slice(endOf(parent) - 1)
}

/** Undoes `append`, and removes each container that this leaves empty. */
function remove(text: string, path: Path): string {
  const value = nodeAt(text, path) as Node
  const node = value.parent?.type === 'property' ? value.parent : value
  const parent = node.parent as Node
  const siblings = parent.children ?? []
  const [before, after] = [siblings[siblings.indexOf(node) - 1], siblings[siblings.indexOf(node) + 1]]
  if (before) return text.slice(0, endOf(before)) + text.slice(endOf(node))
  if (after) return text.slice(0, node.offset) + text.slice(after.offset)
  if (path.length === 1) return text.slice(0, parent.offset + 1) + text.slice(endOf(parent) - 1)
  // The last hook of a group takes the group with it, matcher and all.
  return remove(text, path.slice(0, path.length === 5 ? 3 : -1))
}

function findOurs(text: string): Path[] {
  return Object.entries(hooksIn(text)).flatMap(([event, groups]) =>
    groups.flatMap((entry, index) =>
      (group.safeParse(entry).data?.hooks ?? []).flatMap((hook, position) =>
        isOurs(hook) ? [['hooks', event, index, 'hooks', position]] : [],
      ),
    ),
  )
}

export const withoutOurHooks = (text: string): string => findOurs(text).reduceRight(remove, text)

export function withOurHooks(original: string, stateDir: string): string {
  const wanted = GLOBAL_EVENTS.map((event) => ({ event, entry: hookEntry(stateDir, ELSEWHERE, event) }))
  const present = findOurs(original).map((path) => getNodeValue(nodeAt(original, path) as Node))
  const isPresent = (hook: unknown) => present.some((found) => isDeepStrictEqual({ ...found }, hook))
  if (present.length === wanted.length && wanted.every(({ entry }) => isPresent(entry.hooks[0]))) return original

  return wanted.reduce((text, { event, entry }) => {
    if (!nodeAt(text, ['hooks'])) return append(text, [], { [event]: [entry] }, 'hooks')
    return nodeAt(text, ['hooks', event])
      ? append(text, ['hooks', event], entry)
      : append(text, ['hooks'], [entry], event)
  }, withoutOurHooks(original))
}

/** Adds our hooks to the user's settings.json, or removes them. Nothing else in the file changes. */
export function setGlobalHooks(paths: { claudeConfigDir: string; stateDir: string }, installed: boolean): void {
  const path = join(paths.claudeConfigDir, 'settings.json')
  const contents = existsSync(path) ? readFileSync(path, 'utf8') : ''
  const lead = /^\s*/.exec(contents)?.[0] ?? ''
  const text = contents.slice(lead.length) || '{}\n'
  try {
    hooksIn(text)
  } catch (error) {
    const why = error instanceof z.ZodError ? 'it is not an object whose "hooks" holds lists' : messageOf(error)
    throw new ProxyError(
      'bad_request',
      `${path} cannot be parsed (${why}), so it was left alone. Mend it and try again.`,
    )
  }
  const edited = installed ? withOurHooks(text, paths.stateDir) : withoutOurHooks(text)
  if (edited === text) return
  mkdirSync(paths.claudeConfigDir, { recursive: true })
  // This follows a symlink, and keeps the mode and the owner.
  writeFileAtomic.sync(path, lead + edited)
}
