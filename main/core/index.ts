import { chmodSync, mkdirSync } from 'node:fs'
import { homedir, hostname } from 'node:os'
import { join } from 'node:path'
import { AgentRuns } from '../agent'
import { Programs } from '../claude/programs'
import { History } from '../history'
import { type Answer, type CommandInput, type CommandType, type Event, ProxyError } from '../protocol'
import { Emitter, type Unsubscribe } from '../support/emitter'
import type { Host } from '../support/host'
import { Notices } from '../support/notices'
import { PromptRegistry } from '../support/prompt-registry'
import { RunBoard } from '../support/run-board'
import { expandPath } from '../support/user-path'
import { VERSION } from '../support/version'
import { Windows } from '../windows'
import { Client, type Peer } from './client'
import { agentHandlers } from './commands/agent'
import { fileHandlers } from './commands/files'
import { historyHandlers } from './commands/history'
import type { Handlers } from './handlers'
import { openLog } from './log'
import { fileSecretStore, type SecretStore } from './secrets'
import type { Services } from './services'
import { type OpenStore, Settings } from './settings'
import { readVariables } from './variables'

export interface CoreOptions {
  secrets?(stateDir: string): SecretStore
  openStore?: OpenStore
}

export interface Core extends Services {
  /** Opens a connection for a door. The door closes it. */
  connect(peer: Peer): Client
  /** Runs one command for code in this process. Rejects with a ProxyError. */
  call<T extends CommandType>(type: T, fields: CommandInput<T>): Promise<Answer<T>>
  onEvent(listener: (event: Event) => void): Unsubscribe
  /** Windows keep running. */
  close(): Promise<void>
}

export async function createCore(options: CoreOptions = {}): Promise<Core> {
  const { stateDir, variables } = readVariables()
  mkdirSync(stateDir, { recursive: true })
  chmodSync(stateDir, 0o700)
  const logFile = openLog(stateDir, 'claude-proxy', variables.LOG_LEVEL)
  const { emit, subscribe: onEvent } = new Emitter<Event>()
  const notices = new Notices(emit)
  const chosenConfigDir = variables.CLAUDE_CONFIG_DIR && expandPath(variables.CLAUDE_CONFIG_DIR)
  const claudeConfigDir = chosenConfigDir || join(homedir(), '.claude')
  const host: Host = { stateDir, claudeConfigDir, log: logFile.log, notices, emit }

  const secrets = (options.secrets ?? fileSecretStore)(stateDir)
  const settings = await Settings.load({ stateDir, variables, notices, secrets, openStore: options.openStore })
  const programs = new Programs(() => ({ claudePath: settings.values.claudePath, claudeConfigDir: chosenConfigDir }))
  const prompts = new PromptRegistry()
  const runs = new RunBoard(emit)
  const history = new History(host)
  const agent = new AgentRuns({ host, programs, prompts, runs })
  const windows = new Windows()
  const doors = { link: { state: 'unconfigured' } } as const
  const services: Services = { host, variables, settings, programs, prompts, runs, history, agent, windows, doors }

  const handlers: Partial<Handlers> = {
    sync_state: () => ({
      version: VERSION,
      device: { name: hostname(), platform: process.platform, home: homedir() },
      windows: [],
      deliveries: [],
      runs: runs.list(),
      link: doors.link,
      notices: notices.list(),
    }),
    answer: ({ promptId, ...answer }) => prompts.answer(promptId, answer),
    get_settings: () => ({ settings: settings.view() }),
    ...historyHandlers(services),
    ...fileHandlers(services),
    ...agentHandlers(services),
  }
  const connect = (peer: Peer) => new Client({ handlers, log: host.log, onEvent }, peer)
  const own = connect({ send: () => {} })

  return {
    ...services,
    connect,
    onEvent,
    async call<T extends CommandType>(type: T, fields: CommandInput<T>) {
      const answer = await own.run({ ...fields, type })
      if (answer.type === 'error') throw new ProxyError(answer.code, answer.message)
      return answer as Answer<T>
    },
    async close() {
      own.close()
      await Promise.all([agent.close(), history.close()])
      await logFile.close()
    },
  }
}
