// A transcript is a tree: a rewind starts a branch, and so does each of several parallel tool calls.
// The conversation is the path from the newest leaf to the root, plus the calls and results beside that path.
import type { Entry, Kept } from '../claude/entries'

/** `model` is what Claude still knows: a compaction's summary replaces what came before. `reader` keeps it all. */
export type View = 'model' | 'reader'

export interface Thread {
  entries: Entry[]
  /** False where it goes on in a part of the file that has not been read. */
  isComplete: boolean
}

const isSaid = ({ kind }: Entry) => kind !== 'note' && kind !== 'aside'

class Tree {
  readonly byId = new Map<string, Entry>()
  private readonly parents = new Map<string, string>()

  /** `entries` run to the end of the file; `isWhole` says that they also begin at its start. */
  constructor(
    entries: Entry[],
    private readonly isWhole: boolean,
    view: View,
  ) {
    for (const entry of entries) this.byId.set(entry.uuid, entry)
    if (view === 'reader') this.joinAcrossCompactions()
    else for (const { compaction } of this.byId.values()) if (compaction?.kept) this.moveBehindSummary(compaction.kept)
    if (isWhole) this.bridgeLostLines()
  }

  parentId(entry: Entry): string {
    return this.parents.get(entry.uuid) ?? entry.parent
  }

  /** From the root, or from where the known entries end. */
  pathTo(leaf: Entry): Thread {
    const path = new Set([leaf])
    for (const entry of path) {
      const parent = this.byId.get(this.parentId(entry))
      if (parent) path.add(parent)
    }
    const entries = [...path].reverse()
    const top = this.parentId(entries[0] ?? leaf)
    return { entries, isComplete: this.isWhole || !top || this.byId.has(top) }
  }

  /** Newest first. A tool result that came after the conversation had moved on counts as old as its call. */
  leaves(): Entry[] {
    const late = new Map<string, number>()
    const rankOf = (uuid: string) => late.get(uuid) ?? this.byId.get(uuid)?.start ?? -1
    const inner = new Set<string>()
    let movedOnAt = 0
    let replyId = ''
    for (const entry of this.byId.values()) {
      if (entry.kind === 'aside') continue
      inner.add(this.parentId(entry))
      const isLate = entry.kind === 'result' && (this.byId.get(entry.parent)?.time ?? 0) < movedOnAt
      if (isLate || (entry.kind === 'note' && late.has(entry.parent))) late.set(entry.uuid, rankOf(entry.parent))
      const movesOn = entry.kind === 'prompt' || (entry.kind === 'reply' && entry.replyId !== replyId)
      if (movesOn && entry.time > movedOnAt) [movedOnAt, replyId] = [entry.time, entry.replyId]
    }
    const leaves = [...this.byId.values()].filter(({ kind, uuid }) => kind !== 'aside' && !inner.has(uuid))
    return leaves.sort((a, b) => rankOf(b.uuid) - rankOf(a.uuid))
  }

  private moveBehindSummary({ anchor, uuids, isRange }: Kept): void {
    const missing = uuids.find((uuid) => !this.byId.has(uuid))
    if (missing) {
      // Leaves the path open at this point until more has been read.
      if (!this.isWhole) this.parents.set(anchor, missing)
      return
    }
    const last = uuids.at(-1) ?? anchor
    for (const entry of this.byId.values()) if (this.parentId(entry) === anchor) this.parents.set(entry.uuid, last)
    const moved = isRange ? uuids.slice(0, 1) : uuids
    for (const [index, uuid] of moved.entries()) this.parents.set(uuid, uuids[index - 1] ?? anchor)
  }

  private joinAcrossCompactions(): void {
    let kept: Kept | undefined
    let previous: string | undefined
    for (const { uuid, parent, kind, compaction } of this.byId.values()) {
      if (kind === 'aside') continue
      if (compaction) {
        kept = compaction.kept
        // "Summarize from here" names no record of the part that it replaces, which ends just before it.
        const named = kept?.anchor === uuid ? '' : (kept?.uuids.at(-1) ?? compaction.follows)
        this.parents.set(uuid, named || (previous ?? 'unread'))
      } else if (kept && parent === kept.uuids.at(-1)) this.parents.set(uuid, kept.anchor)
      previous = uuid
    }
  }

  /** A corrupt line must not hide all that came before it. */
  private bridgeLostLines(): void {
    let previous = ''
    for (const entry of this.byId.values()) {
      const parent = this.parentId(entry)
      if (parent && !this.byId.has(parent)) this.parents.set(entry.uuid, previous)
      if (entry.kind !== 'aside') previous = entry.uuid
    }
  }
}

/** Puts the blocks and tool results that lie beside the path after the last block of their reply that is on it. */
function withParallelCalls(path: Entry[], byId: Map<string, Entry>): Entry[] {
  const onPath = new Set(path)
  const beside = new Map<string, Entry[]>()
  for (const entry of byId.values()) {
    if (onPath.has(entry)) continue
    const replyId = entry.kind === 'result' ? byId.get(entry.parent)?.replyId : entry.replyId
    if (replyId) beside.set(replyId, [...(beside.get(replyId) ?? []), entry])
  }
  const lastBlocks = new Map(path.filter(({ replyId }) => beside.has(replyId)).map((entry) => [entry.replyId, entry]))
  const order = (a: Entry, b: Entry) => Number(a.kind === 'result') - Number(b.kind === 'result') || a.time - b.time
  const entries: Entry[] = []
  for (const entry of path) {
    entries.push(entry)
    if (lastBlocks.get(entry.replyId) === entry) entries.push(...(beside.get(entry.replyId) ?? []).sort(order))
  }
  return entries
}

/** The first reply in a part of a file may have lost blocks to the cut, or follow a compaction that lies before it. */
function withoutUncertainStart(entries: Entry[]): Entry[] {
  const first = entries.find(({ replyId }) => replyId)?.replyId
  const second = entries.findIndex(({ replyId }) => replyId && replyId !== first)
  return second < 0 ? [] : entries.slice(second)
}

/** The end of the conversation, as far as `entries` settle it. Reading further back only adds to its start. */
export function threadOf(entries: Entry[], isWhole: boolean, view: View): Thread {
  const tree = new Tree(entries, isWhole, view)
  for (const leaf of tree.leaves()) {
    const path = tree.pathTo(leaf)
    if (path.isComplete && !path.entries.some((entry) => isSaid(entry) || (view === 'reader' && entry.isShown)))
      continue
    const all = withParallelCalls(path.entries, tree.byId)
    const settled = path.isComplete ? all : withoutUncertainStart(all)
    return { ...path, entries: view === 'reader' ? settled.sort((a, b) => a.start - b.start) : settled }
  }
  return { entries: [], isComplete: isWhole }
}
