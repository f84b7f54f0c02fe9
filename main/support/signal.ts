/** Lets a loop sleep until something may have changed. */
export class ChangeSignal {
  private readonly waiters = new Set<() => void>()

  readonly notify = (): void => {
    for (const wake of [...this.waiters]) wake()
  }

  /** Resolves at the next `notify`, or after `timeoutMs`. */
  next(timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer)
        this.waiters.delete(wake)
        resolve()
      }
      const timer = setTimeout(wake, timeoutMs)
      this.waiters.add(wake)
    })
  }

  /** Whether `test` came true in time. */
  async until(test: () => boolean | Promise<boolean>, timeoutMs: number, pollMs = 250): Promise<boolean> {
    const deadline = performance.now() + timeoutMs
    for (;;) {
      // Asked for first, so that a change during the test is not missed.
      const changed = this.next(Math.max(0, Math.min(pollMs, deadline - performance.now())))
      if (await test()) return true
      if (performance.now() >= deadline) return false
      await changed
    }
  }
}
