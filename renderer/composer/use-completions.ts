import type { SlashCommand, WindowInfo } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import { baseName, formatAge } from '../support/format'
import { MODELS } from '../windows/status'
import { mention, type Trigger } from './syntax'

export interface Completion {
  label: string
  hint?: string
  /** What takes the place of the trigger. */
  text: string
  /** Choosing it sends it. */
  runs?: boolean
}

const MAX_SHOWN = 50

/** These only report, in a dialog, so their output is captured and the dialog closed. */
export const REPORTS: SlashCommand[] = [
  { name: 'context', description: 'Show what fills the context' },
  { name: 'cost', description: 'Show what this session has cost' },
  { name: 'status', description: 'Show the version, model and account' },
  { name: 'usage', description: 'Show plan usage' },
]

const BUILT_IN: SlashCommand[] = [
  { name: 'clear', description: 'Start a new conversation in this window' },
  { name: 'compact', description: 'Summarise the conversation to free up context' },
  { name: 'model', description: 'Choose the model' },
  { name: 'plan', description: 'Plan before changing anything' },
  { name: 'resume', description: 'Go back to an earlier session' },
  { name: 'init', description: 'Write a CLAUDE.md for this project' },
  ...REPORTS,
]

const PICKERS = ['model', 'resume']

/** Those that hold the query, and first those that start with it. */
function matching(completions: Completion[], query: string): Completion[] {
  const wanted = query.trim().toLowerCase()
  const place = ({ label }: Completion) => label.toLowerCase().replace(/^\//, '').indexOf(wanted)
  return completions.filter((item) => place(item) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)))
}

export function useCompletions({ cwd, sessionId }: WindowInfo, trigger: Trigger | undefined): Completion[] {
  const { kind, query = '' } = trigger ?? {}
  const files = useQuery('find_files', kind === 'file' ? { cwd, query } : undefined, { typingDelayMs: 30 })
  const own = useQuery('list_slash_commands', kind === 'command' ? { cwd } : undefined)
  const sessions = useQuery('list_sessions', kind === 'resume' ? { cwd, limit: 200 } : undefined)

  const lists: Record<Trigger['kind'], () => Completion[]> = {
    file: () => (files.data?.paths ?? []).map((path) => ({ label: baseName(path), hint: path, text: mention(path) })),
    command() {
      const byName = new Map([...BUILT_IN, ...(own.data?.commands ?? [])].map((command) => [command.name, command]))
      const commands = [...byName.values()].map(({ name, description }) => {
        const runs = name === query && !PICKERS.includes(name)
        return { label: `/${name}`, hint: description, text: `/${name} `, runs }
      })
      // A name typed in full is the one that is meant.
      return matching(commands, query).sort((a, b) => Number(b.label === `/${query}`) - Number(a.label === `/${query}`))
    },
    model: () =>
      matching(
        MODELS.map(({ value, label, hint }) => ({ label, hint, text: `/model ${value}`, runs: true })),
        query,
      ),
    resume: () =>
      matching(
        (sessions.data?.sessions ?? [])
          .filter(({ id }) => id !== sessionId)
          .map(({ id, title, lastModified }) => ({
            label: title,
            hint: formatAge(lastModified),
            text: `/resume ${id}`,
            runs: true,
          })),
        query,
      ),
  }
  return kind ? lists[kind]().slice(0, MAX_SHOWN) : []
}
