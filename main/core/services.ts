import type { AgentRuns } from '../agent'
import type { Programs } from '../claude/programs'
import type { History } from '../history'
import type { LinkState } from '../protocol'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import type { RunBoard } from '../support/run-board'
import type { Windows } from '../windows'
import type { Elsewhere } from '../windows/elsewhere'
import type { Settings } from './settings'
import type { Variables } from './variables'

/** What doors tell the core about themselves, once they are open. */
export interface Doors {
  link: LinkState
  api?: { url: string; token?: string; createSignInLink(): string }
  /** Why the local API is not listening. */
  apiFailure?: string
  /** Rejects with the reason why the backend cannot be used. */
  testBackend?(serverUrl: string, token: string | undefined): Promise<void>
}

export interface Services {
  readonly host: Host
  readonly variables: Variables
  readonly settings: Settings
  readonly programs: Programs
  readonly prompts: PromptRegistry
  readonly runs: RunBoard
  readonly windows: Windows
  readonly elsewhere: Elsewhere
  readonly history: History
  readonly agent: AgentRuns
  readonly doors: Doors
}
