/** The format's version is in every key. */
const PREFIX = 'claude-proxy:1:'

export function load<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? '')
  } catch {
    return undefined
  }
}

export const loadAll = <T>(keyStart: string): T[] =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX + keyStart))
    .flatMap((key) => load<T>(key.slice(PREFIX.length)) ?? [])

/** `undefined` removes the key. */
export function save(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, JSON.stringify(value))
  } catch {
    // Storage is full. The value lives on in memory, and an older one must not come back in its place.
    localStorage.removeItem(PREFIX + key)
  }
}
