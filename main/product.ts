import { serveSubcommands } from './cli/door'
import { type Core, type CoreOptions, createCore } from './core'
import { type ApiOptions, startApi } from './http'
import { messageOf } from './protocol'
import { offerBackendTest, Uplink } from './uplink'

export interface Product {
  core: Core
  /** Retries the backend at once, as after sleep. */
  wake(): void
  close(): Promise<void>
}

/** The core with its doors open: what the desktop app and `claude-proxy start` both run. */
export async function startProduct(options: CoreOptions & { api?: ApiOptions } = {}): Promise<Product> {
  const core = await createCore(options)
  const api = await startApi(core, options.api ?? {}).catch((error) => {
    core.doors.apiFailure = messageOf(error)
    core.host.notices.raise({ id: 'api', message: core.doors.apiFailure })
  })
  offerBackendTest(core)
  const uplink = options.isBrief ? undefined : new Uplink(core)
  const closeSubcommands = serveSubcommands(core)
  return {
    core,
    wake: () => uplink?.reconnect(),
    async close() {
      closeSubcommands()
      uplink?.close()
      await api?.close()
      await core.close()
    },
  }
}
