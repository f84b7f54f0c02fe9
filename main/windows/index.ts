import type { WindowInfo } from '../protocol'

export class Windows {
  list(): WindowInfo[] {
    return []
  }

  /** Throws `unknown_window`. */
  describe(windowId: string): WindowInfo {
    throw new Error(windowId)
  }

  /** The window in which this session is live. A stopped window does not count. */
  withSession(_sessionId: string): WindowInfo | undefined {
    return undefined
  }
}
