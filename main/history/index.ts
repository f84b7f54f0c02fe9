import type { SessionSummary } from '../protocol'
import type { Host } from '../support/host'

export class History {
  constructor(readonly host: Host) {}

  async findSession(_sessionId: string): Promise<(SessionSummary & { path: string }) | undefined> {
    return undefined
  }

  async close(): Promise<void> {}
}
