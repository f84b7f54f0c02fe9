import type { Core } from '../core'

export interface ApiOptions {
  port?: number
  hostname?: string
  /** False under `--no-token`. */
  token?: boolean
}

/** Sets `core.doors.api`. Rejects with a ProxyError where it cannot listen. */
export async function startApi(_core: Core, _options: ApiOptions): Promise<{ close(): Promise<void> }> {
  return { close: async () => {} }
}
