import { z } from 'zod'
import { command, event, filePath, windowId } from './define'

export const treeEntry = z.object({
  name: z.string(),
  /** Starts with `/` at the project's root. */
  path: z.string(),
  type: z.enum(['dir', 'file']),
  size: z.number().optional(),
})
export type TreeEntry = z.infer<typeof treeEntry>

export const gitChange = z.object({
  path: z.string(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed', 'untracked', 'conflicted']),
})
export type GitChange = z.infer<typeof gitChange>

export const slashCommand = z.object({ name: z.string(), description: z.string() })
export type SlashCommand = z.infer<typeof slashCommand>

const cwd = filePath

export const fileCommands = {
  list_directories: command(
    'Lists the folders in one folder; home by default.',
    { path: z.string().max(4096).optional() },
    { answer: 'directories' },
  ),
  read_file: command(
    "Reads a file that Claude names, inside the window's project or the attachments.",
    { windowId, path: filePath },
    { answer: 'file' },
  ),
  list_files: command('Lists one folder of a project.', { cwd, path: filePath.optional() }, { answer: 'files' }),
  read_project_file: command(
    'Reads a file of a project, by its path from the root or its absolute path.',
    { cwd, path: filePath },
    { answer: 'file' },
  ),
  find_files: command(
    'Finds files by part of their path.',
    { cwd, query: z.string().max(500) },
    { answer: 'file_matches' },
  ),
  git_status: command("Lists the working tree's changes.", { cwd }, { answer: 'git_changes' }),
  git_diff: command('Gives the change to one file.', { cwd, path: filePath }, { answer: 'git_patch' }),
  list_slash_commands: command(
    "Lists the user's and the project's commands and skills.",
    { cwd },
    { answer: 'slash_commands' },
  ),
  upload_file: command(
    'Stores an attachment (base64) and gives a `url` for `send_message`.',
    { name: z.string().max(1024), data: z.string() },
    { answer: 'uploaded', changes: true },
  ),
}

export const fileEvents = {
  directories: event('`recent` holds the folders of recent projects.', {
    path: z.string(),
    dirs: z.array(z.object({ name: z.string(), path: z.string() })),
    recent: z.array(z.string()),
  }),
  file: event('`data` is base64.', { path: z.string(), mediaType: z.string(), data: z.string() }),
  files: event('Folders first, then by name.', { entries: z.array(treeEntry) }),
  file_matches: event('Paths relative to the project, best first.', { paths: z.array(z.string()) }),
  git_changes: event('`isRepository` is false outside a git checkout.', {
    isRepository: z.boolean(),
    branch: z.string().optional(),
    changes: z.array(gitChange),
  }),
  git_patch: event('A unified diff.', { path: z.string(), patch: z.string(), truncated: z.boolean() }),
  slash_commands: event('Names come without the slash.', { commands: z.array(slashCommand) }),
  uploaded: event('Pass both in `files`.', { url: z.string(), name: z.string() }),
}
