/** A viewer may be this far behind, in characters, before its output stops. */
export const HIGH_WATER = 100_000
/** Output resumes once it has caught up to this. */
export const LOW_WATER = 5_000

/** One viewer's end of a pane mirror or a shell. */
export interface TerminalStream {
  input(data: string): void | Promise<void>
  resize?(cols: number, rows: number): void
  acknowledge(length: number): void
  close(): void
}

export interface TerminalViewer {
  reset(screen: { cols: number; rows: number; data: string }): void
  output(data: string): void
  closed(): void
}
