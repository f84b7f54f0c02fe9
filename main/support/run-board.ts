import { isDeepStrictEqual } from 'node:util'
import type { Event, Run } from '../protocol'

/** The sessions that are live outside our windows, as clients see them. */
export class RunBoard {
  private readonly bySession = new Map<string, Run>()

  constructor(private readonly emit: (event: Event) => void) {}

  list(): Run[] {
    return [...this.bySession.values()]
  }

  get(sessionId: string): Run | undefined {
    return this.bySession.get(sessionId)
  }

  put(run: Run): void {
    if (isDeepStrictEqual(this.bySession.get(run.sessionId), run)) return
    this.bySession.set(run.sessionId, run)
    this.emit({ type: 'run', run })
  }

  remove(sessionId: string): void {
    if (this.bySession.delete(sessionId)) this.emit({ type: 'run_closed', sessionId })
  }
}
