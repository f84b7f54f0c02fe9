import { HIGH_WATER, LOW_WATER, type TerminalViewer } from '../support/terminal-stream'
import type { Pane } from './pane'
import { drawSnapshot, snapshotCommands } from './snapshot'

/**
 * Streams a pane to one viewer. Nothing is buffered: a viewer that falls behind misses output,
 * and gets a fresh snapshot once it has caught up.
 */
export class Mirror {
  private state: 'seeding' | 'live' | 'behind' | 'closed' = 'seeding'
  private unacknowledged = 0
  private readonly subscriptions: (() => void)[]

  constructor(
    private readonly pane: Pane,
    private readonly viewer: TerminalViewer,
  ) {
    this.subscriptions = [
      pane.onOutput((text) => this.forward(text)),
      pane.onResize(() => this.state === 'live' && this.seed()),
      pane.onGone(() => this.end()),
    ]
    this.seed()
  }

  acknowledge(length: number): void {
    this.unacknowledged = Math.max(0, this.unacknowledged - length)
    if (this.state === 'behind' && this.unacknowledged <= LOW_WATER) this.seed()
  }

  close(): void {
    this.state = 'closed'
    for (const unsubscribe of this.subscriptions) unsubscribe()
  }

  private end(): void {
    if (this.state === 'closed') return
    this.close()
    this.viewer.closed()
  }

  private forward(text: string): void {
    if (this.state !== 'live') return
    if (this.unacknowledged > HIGH_WATER) this.state = 'behind'
    else {
      this.unacknowledged += text.length
      this.viewer.output(text)
    }
  }

  private seed(): void {
    this.state = 'seeding'
    const show = (replies: string[][]) => {
      if (this.state === 'closed') return
      const snapshot = drawSnapshot(replies)
      this.state = 'live'
      this.unacknowledged += snapshot.data.length
      this.viewer.reset(snapshot)
    }
    this.pane.connection.run(snapshotCommands(this.pane.id), show).catch(() => this.end())
  }
}
