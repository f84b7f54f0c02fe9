export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** How long the work takes, in milliseconds. */
export async function time(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

export async function repeat(count, work) {
  const results = []
  while (results.length < count) results.push(await work())
  return results
}
