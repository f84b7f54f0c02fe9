import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import { ProxyError } from '../protocol'
import { readText } from '../support/state-file'
import { readArguments } from './arguments'
import { hookCommand, hookEntry, STATUS_LINE, shellQuote, WINDOW_EVENTS, windowDir } from './hooks'
import type { Environment } from './programs'

export interface Launch {
  stateDir: string
  configDir: string
  windowId: string
  claude: string
  cwd: string
  args: string[]
  env: Environment
}

const claudeSettings = z.looseObject({
  statusLine: z.looseObject({ command: z.string() }).optional().catch(undefined),
  hooks: z.record(z.string(), z.array(z.unknown())).optional().catch(undefined),
})
type ClaudeSettings = z.infer<typeof claudeSettings>

/** What tmux tells the pane of its terminal. The caller's values describe another one. */
const TERMINAL_VARIABLES = ['TERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION', 'TMUX', 'TMUX_PANE']
const NOT_PASSED_ON = new Set([
  ...TERMINAL_VARIABLES,
  'PWD',
  'OLDPWD',
  'SHLVL',
  '_',
  'COLUMNS',
  'LINES',
  'SHELLOPTS',
  'BASHOPTS',
  'UID',
  'EUID',
  'PPID',
])

const parseSettings = (text: string): ClaudeSettings => claudeSettings.catch({}).parse(parse(text))
const readSettings = (path: string): ClaudeSettings => (existsSync(path) ? parseSettings(readText(path)) : {})

/** The user's settings for a folder, the strongest first. */
export const settingsFor = (configDir: string, cwd: string): ClaudeSettings[] =>
  [join(cwd, '.claude/settings.local.json'), join(cwd, '.claude/settings.json'), join(configDir, 'settings.json')].map(
    readSettings,
  )

function callersSettings(argument: string | undefined, cwd: string): ClaudeSettings {
  if (!argument) return {}
  if (argument.trimStart().startsWith('{')) return parseSettings(argument)
  const path = resolve(cwd, argument)
  if (!existsSync(path)) throw new ProxyError('bad_request', `The --settings file ${path} does not exist.`)
  return readSettings(path)
}

function launchSettings({ stateDir, configDir, windowId, cwd }: Launch, given: ClaudeSettings): ClaudeSettings {
  const ours = WINDOW_EVENTS.map((event) => [
    event,
    [...(given.hooks?.[event] ?? []), hookEntry(stateDir, windowId, event)],
  ])
  // Ours replaces the user's status line, so it runs theirs too.
  const theirs = [given, ...settingsFor(configDir, cwd)].find((settings) => settings.statusLine)?.statusLine
  const report = hookCommand(stateDir, windowId, STATUS_LINE)
  const command = theirs
    ? `input=$(cat); printf %s "$input" | ${report}; printf '%s\\n' "$input" | {\n${theirs.command}\n}`
    : report
  return {
    // Agent view would move the conversation out of the pane, into a background daemon.
    disableAgentView: true,
    ...given,
    hooks: { ...given.hooks, ...Object.fromEntries(ours) },
    statusLine: { ...theirs, type: 'command', command },
  }
}

/** Text left here replaces the prompt box's contents at the next Ctrl+G. */
export const editorInboxPath = (stateDir: string, windowId: string): string =>
  join(windowDir(stateDir, windowId), 'prompt')

/** The CLI splits $VISUAL at spaces, so under such a path there is no editor of ours. */
export const hasOurEditor = (stateDir: string, windowId: string): boolean =>
  !/\s/.test(stateDir) && existsSync(join(windowDir(stateDir, windowId), 'editor'))

/** Claude's $VISUAL: it hands over a long message of ours, and otherwise is the user's own editor. */
function editorScript({ stateDir, windowId, env }: Launch): string {
  const inbox = shellQuote(editorInboxPath(stateDir, windowId))
  const editor = env.VISUAL || env.EDITOR || 'vi'
  return `#!/bin/sh
if [ -f ${inbox} ]; then
  case "$1" in */claude-prompt-*) cat ${inbox} > "$1" ;; esac
  exec rm -f ${inbox}
fi
exec ${/^(code|cursor|subl|zed)$/.test(editor) ? `${editor} --wait` : editor} "$@"
`
}

/**
 * Writes a window's launch files and gives the pane's command. The environment goes through a script that deletes
 * itself, so it is exactly this one, and never shows in tmux's commands or in a process list.
 */
export function prepareLaunch(launch: Launch): string[] {
  const folder = windowDir(launch.stateDir, launch.windowId)
  const write = (name: string, text: string, mode = 0o600) => {
    writeFileSync(join(folder, name), text, { mode })
    return join(folder, name)
  }
  const { args, settings } = readArguments(launch.args)
  const merged = launchSettings(launch, callersSettings(settings, launch.cwd))
  mkdirSync(folder, { recursive: true })
  const settingsPath = write('settings.json', JSON.stringify(merged))
  const editor = write('editor', editorScript(launch), 0o700)
  const env = {
    ...launch.env,
    CLAUDE_PROXY_WINDOW: launch.windowId,
    ...(hasOurEditor(launch.stateDir, launch.windowId) && { VISUAL: editor }),
  }
  const exports = Object.entries(env)
    .filter(([name]) => /^[a-zA-Z_]\w*$/.test(name) && !NOT_PASSED_ON.has(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}`)
  const claude = [launch.claude, '--settings', settingsPath, ...args].map(shellQuote).join(' ')
  const script = write(
    'launch.sh',
    ['/bin/rm -f "$0"', ...exports, `cd ${shellQuote(launch.cwd)} && exec ${claude}\n`].join('\n'),
  )
  const kept = TERMINAL_VARIABLES.map((name) => `${name}="$${name}"`).join(' ')
  return ['/bin/sh', '-c', `exec /usr/bin/env -i ${kept} /bin/sh "$0"`, script]
}
