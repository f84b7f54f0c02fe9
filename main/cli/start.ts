import type { ApiOptions } from '../http'
import { startProduct } from '../product'

export async function start(api: ApiOptions): Promise<void> {
  const product = await startProduct({ api })
  const { doors } = product.core
  if (doors.apiFailure) {
    await product.close()
    throw new Error(doors.apiFailure)
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => product.close().finally(() => process.exit(0)))
  }
  console.log(`Claude Proxy is running at ${doors.api?.url}`)
}
