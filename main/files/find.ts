import fuzzysort from 'fuzzysort'
import type { Environment } from '../claude/programs'
import { Checkout } from './git'
import { walkFiles } from './tree'

const MAX_MATCHES = 50
/** Ranking costs far more than filtering, so only this many of the shortest candidates are ranked. */
const MAX_RANKED = 2000

function hasInOrder(path: string, letters: string): boolean {
  let position = 0
  for (const letter of letters) {
    position = path.indexOf(letter, position) + 1
    if (position === 0) return false
  }
  return true
}

/** Files whose path has the query's letters in order, best first. What git ignores is left out. */
export async function findFiles(cwd: string, query: string, env: Environment): Promise<string[]> {
  const checkout = await Checkout.open(cwd, env).catch(() => undefined)
  const tracked = (await checkout?.files()) ?? []
  const paths = tracked.length > 0 ? tracked : await walkFiles(cwd)
  const wanted = query.trim().replace(/^\.?\//, '')
  const words = wanted.toLowerCase().split(/\s+/)
  const having = (test: (path: string, word: string) => boolean) =>
    paths
      .filter((path) => words.every((word) => test(path.toLowerCase(), word)))
      .sort((a, b) => a.length - b.length)
      .slice(0, MAX_RANKED)
  const candidates = [...new Set([...having((path, word) => path.includes(word)), ...having(hasInOrder)])]
  if (!wanted) return candidates.slice(0, MAX_MATCHES)
  const matches = fuzzysort.go(wanted, candidates, { limit: MAX_MATCHES, threshold: 0 }).map(({ target }) => target)
  fuzzysort.cleanup()
  return matches
}
