/** `/usr/bin/env is missing` is prose; `/compact keep the plan` and `!ls` are not. */
export function kindOf(text: string): 'prose' | 'slash' | 'shell' {
  if (/^!(?!\[)\s*\S/.test(text)) return 'shell'
  return /^\/[\p{L}\p{N}_:-]+(\s|$)/u.test(text) ? 'slash' : 'prose'
}

export interface Trigger {
  kind: 'file' | 'command' | 'model' | 'resume'
  query: string
  /** Where the text that a completion replaces begins. It ends at the caret. */
  start: number
}

/** What is being completed, going by the text before the caret. */
export function triggerOf(beforeCaret: string): Trigger | undefined {
  const [, picker, argument = ''] = /^\/(model|resume) +(.*)$/.exec(beforeCaret) ?? []
  if (picker) return { kind: picker as Trigger['kind'], query: argument, start: 0 }
  const command = /^\/([^\s/]*)$/.exec(beforeCaret)?.[1]
  if (command !== undefined) return { kind: 'command', query: command, start: 0 }
  const path = /(?:^|\s)@([^\s@]{0,200})$/.exec(beforeCaret.slice(-202))?.[1]
  return path === undefined ? undefined : { kind: 'file', query: path, start: beforeCaret.length - path.length - 1 }
}

export const mention = (path: string): string => (/\s/.test(path) ? `@"${path}" ` : `@${path} `)
