import type { Programs } from '../claude/programs'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import type { RunBoard } from '../support/run-board'

export interface AgentDependencies {
  host: Host
  programs: Programs
  prompts: PromptRegistry
  runs: RunBoard
}

export class AgentRuns {
  constructor(readonly dependencies: AgentDependencies) {}

  /** Whether this `claude` process is one of ours: running, kept open or warm. */
  ownsProcess(_pid: number): boolean {
    return false
  }

  /** Ends any process of ours that holds the session. Throws `session_busy` during a run, unless told to abort it. */
  async release(_sessionId: string, _options: { abort?: boolean } = {}): Promise<void> {}

  async close(): Promise<void> {}
}
