import { randomBytes, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { readArguments } from '../claude/arguments'
import { prepareLaunch } from '../claude/launch'
import { expectedTranscript, findTranscript } from '../claude/paths'
import { type Environment, type Programs, withoutSecrets } from '../claude/programs'
import { sizeOf } from '../claude/transcript-tail'
import { type CommandFields, ProxyError } from '../protocol'
import type { Host } from '../support/host'
import { expandPath, resolveFolder } from '../support/user-path'
import type { Pane } from '../tmux/pane'
import type { TmuxSession } from '../tmux/session'
import { currentSegment, type WindowRecord } from './store'

export type WindowRequest = CommandFields<'create_window'> & { id?: string }

export interface Start {
  args: string[]
  /** The caller's own, for this launch only: it may hold secrets, so it is not stored. */
  env?: Environment
}

export function newRecord(
  window: Omit<WindowRecord, 'segments' | 'name' | 'args' | 'wasRunning'> & Partial<WindowRecord>,
  sessionId: string,
): WindowRecord {
  const { configDir, cwd } = window
  const path = findTranscript(configDir, sessionId, cwd) ?? expectedTranscript(configDir, sessionId, cwd)
  const segment = { sessionId, path, start: sizeOf(path), end: sizeOf(path) }
  return { args: [], wasRunning: true, ...window, name: window.name ?? (basename(cwd) || cwd), segments: [segment] }
}

export const resumedBy = (request: WindowRequest): string | undefined =>
  (request.resumeSessionId ?? readArguments(request.args ?? []).resumes)?.toLowerCase()

/** Checks a request for a window, and turns it into a record and Claude's arguments. */
export async function planWindow(request: WindowRequest, host: Host): Promise<{ record: WindowRecord; start: Start }> {
  const { chatId, name, model, permissionMode, worktree, resumeSessionId, id: createdBy } = request
  const cwd = await resolveFolder(request.cwd)
  const env = request.env && withoutSecrets(request.env)
  const configDir = env?.CLAUDE_CONFIG_DIR ? expandPath(env.CLAUDE_CONFIG_DIR) : host.claudeConfigDir
  const resumed = resumedBy(request)
  if (resumed && !findTranscript(configDir, resumed, cwd)) {
    throw new ProxyError('not_found', `There is no session ${resumed} to resume. list_sessions names those that exist.`)
  }
  const sessionId = resumed ?? randomUUID()
  const options = { resume: resumeSessionId && resumed, model, 'permission-mode': permissionMode, worktree }
  const args = [
    ...Object.entries(options).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : [])),
    ...(request.args ?? []),
  ]
  const { picksSession, lasting } = readArguments(args)
  const windowId = randomBytes(6).toString('hex')
  return {
    record: newRecord({ windowId, chatId, createdBy, name, cwd, configDir, args: lasting }, sessionId),
    start: { args: picksSession ? args : [`--session-id=${sessionId}`, ...args], env },
  }
}

/** The same session, with the permission mode that the window last had rather than the one it began with. */
export function planRevival(record: WindowRecord): Start {
  const { sessionId, path } = currentSegment(record)
  const mode = record.statusLine?.permissionMode
  const args = mode
    ? [
        ...record.args
          .map((arg) => arg.replace(/^--(dangerously-skip-permissions)$/, '--allow-$1'))
          .filter((arg) => !arg.startsWith('--permission-mode=')),
        `--permission-mode=${mode}`,
      ]
    : record.args
  return { args: [`--${existsSync(path) ? 'resume' : 'session-id'}=${sessionId}`, ...args] }
}

export async function launch(
  record: WindowRecord,
  start: Start,
  needs: { host: Host; programs: Programs; tmux: TmuxSession },
): Promise<Pane> {
  const { host, programs, tmux } = needs
  const { windowId, configDir, name } = record
  const cwd = await resolveFolder(record.cwd)
  const claude = await programs.find('claude')
  const ours = await programs.environment()
  // Claude must write where this window is read.
  const chosenDir = configDir === host.claudeConfigDir ? ours.CLAUDE_CONFIG_DIR : configDir
  const env = { ...(start.env ?? ours), ...(chosenDir && { CLAUDE_CONFIG_DIR: chosenDir }) }
  const argv = prepareLaunch({ stateDir: host.stateDir, configDir, windowId, claude, cwd, args: start.args, env })
  return tmux.open({ stamp: windowId, name, argv })
}
