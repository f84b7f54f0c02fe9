import { readdir, readFile, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { SlashCommand } from '../protocol'

const MAX_DEPTH = 5
const MAX_DEFINITION_BYTES = 1024 * 1024
const MAX_DESCRIPTION_LENGTH = 300

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => [])

/** Not a YAML parser: the CLI accepts front matter that is not valid YAML, such as `argument-hint: [a] [b]`. */
function fieldOf(frontMatter: string, name: string): string {
  const value = new RegExp(`^${name}:(.*(?:\\n[ \\t].*)*)`, 'm').exec(frontMatter)?.[1] ?? ''
  return value
    .replace(/^ *[>|][+-]?\n/, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
}

async function readDefinition(path: string, name: string, { isSkill = false } = {}): Promise<SlashCommand[]> {
  const stats = await stat(path).catch(() => undefined)
  if (!stats?.isFile() || stats.size > MAX_DEFINITION_BYTES) return []
  const bytes = await readFile(path).catch(() => undefined)
  const text = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n')
  const [header = '', frontMatter = ''] = /^---\n(.*?)^---$/ms.exec(text.startsWith('---') ? text : '') ?? []
  if (fieldOf(frontMatter, 'user-invocable') === 'false') return []
  const firstLine = /[^\s#].*/.exec(text.slice(header.length))?.[0] ?? ''
  const description = (fieldOf(frontMatter, 'description') || firstLine).slice(0, MAX_DESCRIPTION_LENGTH)
  return [{ name: (isSkill && fieldOf(frontMatter, 'name')) || name, description }]
}

async function commandsIn(folder: string, scope: string[] = []): Promise<SlashCommand[]> {
  if (scope.length > MAX_DEPTH) return []
  const found = (await namesIn(folder)).map((name) =>
    name.endsWith('.md')
      ? readDefinition(join(folder, name), [...scope, name.slice(0, -'.md'.length)].join(':'))
      : commandsIn(join(folder, name), [...scope, name]),
  )
  return (await Promise.all(found)).flat()
}

async function skillsIn(folder: string): Promise<SlashCommand[]> {
  const names = await namesIn(folder)
  const found = names.map((name) => readDefinition(join(folder, name, 'SKILL.md'), name, { isSkill: true }))
  return (await Promise.all(found)).flat()
}

/** The CLI also looks in the folders above `cwd`, up to the top of the checkout. */
async function projectFolders(cwd: string): Promise<string[]> {
  if (cwd === homedir() || cwd === dirname(cwd)) return []
  const isTop = (await namesIn(cwd)).includes('.git')
  return [...(isTop ? [] : await projectFolders(dirname(cwd))), join(cwd, '.claude')]
}

/** Of two with one name, the user's wins over the project's, and a skill over a command. */
export async function listSlashCommands(cwd: string, claudeConfigDir: string): Promise<SlashCommand[]> {
  const folders = [...(await projectFolders(cwd)), claudeConfigDir]
  const found = await Promise.all([
    ...folders.map((folder) => commandsIn(join(folder, 'commands'))),
    ...folders.map((folder) => skillsIn(join(folder, 'skills'))),
  ])
  const byName = new Map(found.flat().map((command) => [command.name, command]))
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name))
}
