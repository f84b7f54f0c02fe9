import { execFile } from 'node:child_process'
import { accessSync, constants, existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { promisify } from 'node:util'
import { hookCommand, PROBE } from '../claude/hooks'
import { settingsFor } from '../claude/launch'
import { projectsDir } from '../claude/paths'
import { installCommand } from '../claude/programs'
import { type Check, messageOf } from '../protocol'
import { isSupported, MIN_TMUX_VERSION } from '../tmux/session'
import type { Doors, Services } from './services'

const TIMEOUT_MS = 15_000

const run = promisify(execFile)

/** `look` returns what it found, or throws what is wrong. */
async function check(name: string, remedy: string, look: () => Promise<string> | string): Promise<Check> {
  try {
    return { name, ok: true, found: await look() }
  } catch (error) {
    return { name, ok: false, found: messageOf(error).replace(/ Install it with: .*/, ''), remedy }
  }
}

const checkProgram = ({ programs }: Services, program: 'tmux' | 'claude' | 'curl') =>
  check(program, `Install it with: ${installCommand(program)}`, async () => {
    const path = await programs.find(program)
    const options = { env: await programs.environment(), timeout: TIMEOUT_MS }
    const { stdout } = await run(path, [program === 'tmux' ? '-V' : '--version'], options)
    const version = /\S*\d\S*/.exec(stdout)?.[0] ?? 'of an unknown version'
    if (program === 'tmux' && !isSupported(version))
      throw new Error(`tmux ${version} is older than ${MIN_TMUX_VERSION}.`)
    return `${version} at ${path}`
  })

function throwNotice({ host }: Services, kind: string): void {
  const notice = host.notices.list().find(({ id }) => id.startsWith(`${kind}:`))
  if (notice) throw new Error(notice.message.replace(/ Run .*/, ''))
}

const HOOK_REMEDY =
  "Install curl, and remove disableAllHooks and allowManagedHooksOnly from Claude Code's settings. After a Claude Code update, update Claude Proxy and reopen the window."

const checkHooks = (services: Services) =>
  check('hooks', HOOK_REMEDY, async () => {
    const { host, programs } = services
    const options = { env: await programs.environment(), timeout: TIMEOUT_MS }
    const { stdout } = await run('/bin/sh', ['-c', `echo {} | ${hookCommand(host.stateDir, 'doctor', PROBE)}`], options)
    if (!stdout) throw new Error('A test hook did not reach Claude Proxy.')
    if (settingsFor(host.claudeConfigDir, homedir()).some((settings) => settings.disableAllHooks === true)) {
      throw new Error("Claude Code's settings.json has disableAllHooks.")
    }
    throwNotice(services, 'hooks')
    return 'a test hook arrived'
  })

function checkTranscripts(services: Services): Promise<Check> {
  const { claudeConfigDir } = services.host
  const remedy = `Make ${claudeConfigDir} readable and writable, or set CLAUDE_CONFIG_DIR to the folder that Claude Code uses.`
  return check('transcripts', remedy, () => {
    const folder = projectsDir(claudeConfigDir)
    accessSync(existsSync(folder) ? folder : claudeConfigDir, constants.R_OK | constants.W_OK | constants.X_OK)
    throwNotice(services, 'transcript')
    return existsSync(folder) ? `in ${folder}` : `none yet; they will be in ${folder}`
  })
}

export const checkBackend = (doors: Doors, serverUrl: string, token: string | undefined): Promise<Check> =>
  check('backend', 'Correct the address and the token in Settings, or with `claude-proxy connect`.', async () => {
    await doors.testBackend?.(serverUrl, token)
    return `${new URL(serverUrl).host} accepts the token${doors.link.state === 'off' ? ', and you have disconnected from it' : ''}`
  })

const checkPort = ({ doors }: Services) =>
  check('port', 'End the program that has the port, or choose another with --port or CLAUDE_PROXY_PORT.', () => {
    if (doors.apiFailure) throw new Error(doors.apiFailure)
    return `the local API can be reached at ${doors.api?.url}`
  })

export function runDoctor(services: Services): Promise<Check[]> {
  const { settings, doors } = services
  const { serverUrl } = settings.values
  return Promise.all([
    checkProgram(services, 'tmux'),
    checkProgram(services, 'claude'),
    checkProgram(services, 'curl'),
    checkHooks(services),
    checkTranscripts(services),
    serverUrl
      ? checkBackend(doors, serverUrl, settings.proxyToken)
      : { name: 'backend', ok: true, found: 'none is set; all else works without one' },
    checkPort(services),
  ])
}
