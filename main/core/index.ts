import { chmodSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { AgentRuns } from '../agent'
import { ELSEWHERE, PROBE, writeHookScript } from '../claude/hooks'
import { Programs } from '../claude/programs'
import { History } from '../history'
import { type Answer, type CommandInput, type CommandType, type Event, messageOf, ProxyError } from '../protocol'
import { Emitter, type Unsubscribe } from '../support/emitter'
import type { Host } from '../support/host'
import { Notices } from '../support/notices'
import { PromptRegistry } from '../support/prompt-registry'
import { RunBoard } from '../support/run-board'
import { expandPath } from '../support/user-path'
import { Windows } from '../windows'
import { Elsewhere } from '../windows/elsewhere'
import { Client, type Peer } from './client'
import { agentHandlers } from './commands/agent'
import { deviceHandlers } from './commands/device'
import { fileHandlers } from './commands/files'
import { historyHandlers } from './commands/history'
import { terminalHandlers } from './commands/terminals'
import { windowHandlers } from './commands/windows'
import type { Handlers } from './handlers'
import { Ledger } from './ledger'
import { logEvent, openLog } from './log'
import { fileSecretStore, type SecretStore } from './secrets'
import type { Services } from './services'
import { type OpenStore, Settings } from './settings'
import { CoreSocket } from './socket'
import { readVariables, type Variables } from './variables'

export interface CoreOptions {
  secrets?(stateDir: string): SecretStore
  openStore?: OpenStore
  /** For one subcommand while the app is not running: queued messages stay queued. */
  isBrief?: boolean
}

export interface Core extends Services {
  readonly socket: CoreSocket
  /** Opens a connection for a door. The door closes it. */
  connect(peer: Peer): Client
  /** Runs one command for code in this process. Rejects with a ProxyError. */
  call<T extends CommandType>(type: T, fields: CommandInput<T>): Promise<Answer<T>>
  onEvent(listener: (event: Event) => void): Unsubscribe
  /** Windows keep running. */
  close(): Promise<void>
}

async function createServices(
  base: Omit<Host, 'claudeConfigDir'>,
  variables: Variables,
  options: CoreOptions,
): Promise<Services> {
  const { stateDir, notices } = base
  const chosenConfigDir = variables.CLAUDE_CONFIG_DIR && expandPath(variables.CLAUDE_CONFIG_DIR)
  const host: Host = { ...base, claudeConfigDir: chosenConfigDir || join(homedir(), '.claude') }
  const secrets = (options.secrets ?? fileSecretStore)(stateDir)
  const settings = await Settings.load({ stateDir, variables, notices, secrets, openStore: options.openStore })
  const programs = new Programs(() => ({ claudePath: settings.values.claudePath, claudeConfigDir: chosenConfigDir }))
  const prompts = new PromptRegistry()
  const runs = new RunBoard(host.emit)
  const agent = new AgentRuns({ host, programs, prompts, runs })
  const tmuxSession = variables.TMUX_SESSION ?? 'claude-proxy'
  const windows = new Windows({ host, programs, prompts, tmuxSession, releaseSession: (id) => agent.release(id) })
  const elsewhere = new Elsewhere({
    host,
    prompts,
    runs,
    isOurs: (live) => windows.owns(live) || agent.ownsProcess(live.pid),
  })
  const doors = { link: { state: 'unconfigured' } } as const
  return {
    host,
    variables,
    settings,
    programs,
    prompts,
    runs,
    history: new History(host),
    agent,
    windows,
    elsewhere,
    doors,
  }
}

const commandTable = (services: Services): Handlers => ({
  ...deviceHandlers(services),
  ...windowHandlers(services),
  ...terminalHandlers(services),
  ...historyHandlers(services),
  ...fileHandlers(services),
  ...agentHandlers(services),
})

/** Says at once what is missing, rather than at the first window. */
async function noteMissingPrograms({ programs, host }: Services): Promise<void> {
  for (const program of ['tmux', 'claude', 'curl'] as const) {
    const id = `missing:${program}`
    await programs.find(program).then(
      () => host.notices.clear(id),
      (error) => host.notices.raise({ id, message: messageOf(error) }),
    )
  }
}

async function assemble(
  stateDir: string,
  variables: Variables,
  socket: CoreSocket,
  options: CoreOptions,
): Promise<Core> {
  const { log, close: closeLog } = openLog(stateDir, 'claude-proxy', variables.LOG_LEVEL)
  const { emit, subscribe: onEvent } = new Emitter<Event>()
  const services = await createServices({ stateDir, log, notices: new Notices(emit), emit }, variables, options)
  const { host, windows, elsewhere, agent, history } = services
  const ledger = new Ledger(host)
  const handlers = commandTable(services)
  const connect = (peer: Peer) => new Client({ handlers, ledger, windows, log, emit, onEvent }, peer)
  const own = connect({ send: () => {} })

  writeHookScript(stateDir)
  await windows.restore(options.isBrief)
  elsewhere.start()
  socket.serveHooks(async (call) => {
    if (call.event === PROBE) return { heard: true }
    return call.target === ELSEWHERE ? elsewhere.hearHook(call) : windows.hearHook(call)
  })
  await noteMissingPrograms(services)
  onEvent((event) => {
    if (event.type === 'window_ready' || event.type === 'settings') void noteMissingPrograms(services)
    logEvent(log, event)
  })

  return {
    ...services,
    socket,
    connect,
    onEvent,
    async call<T extends CommandType>(type: T, fields: CommandInput<T>) {
      const answer = await own.run({ ...fields, type })
      if (answer.type === 'error') throw new ProxyError(answer.code, answer.message)
      return answer as Answer<T>
    },
    async close() {
      own.close()
      elsewhere.close()
      await Promise.all([windows.close(), agent.close(), history.close()])
      ledger.close()
      socket.close()
      await closeLog()
    },
  }
}

/** Rejects with AlreadyRunning where another core has the state folder. */
export async function createCore(options: CoreOptions = {}): Promise<Core> {
  const { stateDir, variables } = readVariables()
  mkdirSync(stateDir, { recursive: true })
  chmodSync(stateDir, 0o700)
  const socket = await CoreSocket.claim(stateDir)
  return assemble(stateDir, variables, socket, options).catch((error) => {
    socket.close()
    throw error
  })
}
