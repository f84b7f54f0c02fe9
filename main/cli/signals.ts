/** A shutdown that hangs must not keep the process for ever. */
const DEADLINE_MS = 10_000

/** The listeners stay, because libraries re-raise a signal that nobody else is listening for. */
export function closeOnSignal(close: () => Promise<unknown>): void {
  let closing: Promise<unknown> | undefined
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      setTimeout(() => process.exit(1), DEADLINE_MS)
      closing ??= close().finally(() => process.exit(0))
    })
  }
}
