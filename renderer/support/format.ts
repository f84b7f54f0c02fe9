const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

export const baseName = (path: string): string => path.split('/').findLast(Boolean) ?? path

export const parentOf = (path: string): string => path.replace(/\/[^/]*\/?$/, '') || '/'

const within = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`)

export const withTilde = (path: string, home: string): string =>
  home && within(path, home) ? `~${path.slice(home.length)}` : path

export const relativeTo = (path: string, folder: string): string =>
  within(path, folder) ? path.slice(folder.length + 1) || '.' : path

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`

export const formatCost = (usd: number): string => `$${usd.toFixed(2)}`

export function formatAge(time: number, now = Date.now()): string {
  const age = now - time
  if (age < MINUTE) return 'just now'
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m ago`
  if (age < DAY) return `${Math.floor(age / HOUR)}h ago`
  if (age < 7 * DAY) return `${Math.floor(age / DAY)}d ago`
  const year = age > 300 * DAY ? 'numeric' : undefined
  return new Date(time).toLocaleDateString(undefined, { month: 'short', day: 'numeric', year })
}

/** A clock time, which needs no timer to stay true. */
export function formatClock(time: number): string {
  const weekday = new Date(time).toDateString() === new Date().toDateString() ? undefined : 'short'
  return new Date(time).toLocaleString(undefined, { weekday, hour: 'numeric', minute: '2-digit' })
}

/** Spells out control and direction characters, with which a command could look like another. */
export const revealHidden = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu, (character) => {
    return `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`
  })
