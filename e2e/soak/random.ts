import { createHash } from 'node:crypto'

export function seeded(seed) {
  let draws = 0
  const below = (limit) => createHash('sha256').update(`${seed}:${draws++}`).digest().readUInt32BE() % limit
  return {
    below,
    pick: (list) => list[below(list.length)],
    shuffled: (list) =>
      list
        .map((item) => ({ item, order: below(2 ** 30) }))
        .sort((a, b) => a.order - b.order)
        .map(({ item }) => item),
  }
}
