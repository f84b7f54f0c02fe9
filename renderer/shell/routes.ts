export const PANES = ['terminal', 'files', 'changes', 'shell'] as const
export type Pane = (typeof PANES)[number]

/** The router decodes a path once with decodeURI, which would take a literal percent sign with it. */
const segment = (text: string) => `/${encodeURIComponent(text).replaceAll('%25', '%2525')}`

const path = (start: string, ...parts: (string | undefined)[]) =>
  start + parts.map((part) => (part ? segment(part) : '')).join('')

export function readSegment(text: string | undefined): string | undefined {
  try {
    return text && decodeURIComponent(text)
  } catch {
    return text
  }
}

/** Every view's address, below wherever the dashboard is mounted. */
export const routes = {
  overview: '/',
  settings: '/settings',
  newWindow: (cwd?: string) => path('/new', cwd),
  window: (windowId: string, pane?: Pane, file?: string) => path('/w', windowId, pane, file),
  session: (sessionId: string, messageId?: string) => path('/s', sessionId, messageId),
  history: (cwd?: string) => path('/history', cwd),
}
