/** A shutdown that hangs must not keep the process for ever. */
const DEADLINE_MS = 10_000

/** The listeners stay, because libraries re-raise a signal that nobody else is listening for. */
export function closeOnSignal(close: () => Promise<unknown>): void {
  let isClosing = false
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (isClosing) return
      isClosing = true
      setTimeout(() => process.exit(1), DEADLINE_MS)
      void close().finally(() => process.exit(0))
    })
  }
}
