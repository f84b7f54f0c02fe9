import { setImmediate } from 'node:timers/promises'

/** The longest that a loop holds its thread. */
const SLICE_MS = 3

/** For long loops over synchronous reads, which cost a fraction of asynchronous ones: `if (pacer.isDue) await pacer.rest()`. */
export class Pacer {
  private restedAt = performance.now()

  get isDue(): boolean {
    return performance.now() - this.restedAt > SLICE_MS
  }

  async rest(): Promise<void> {
    await setImmediate()
    this.restedAt = performance.now()
  }
}
