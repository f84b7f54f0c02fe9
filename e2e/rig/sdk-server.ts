import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT } from './home'

const SDK = pathToFileURL(join(ROOT, 'node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs'))

/** A benchmark's baseline: a bare HTTP server in the rig. `handler` is the source of its listener, which can use `sdk`. */
export function serveSdk(rig, handler) {
  const source = `
    import { createServer } from 'node:http'
    import * as sdk from '${SDK}'
    const server = createServer(${handler})
    server.listen(0, '127.0.0.1', () => console.log('running at http://127.0.0.1:' + server.address().port))`
  return rig.serve([process.execPath, '--input-type=module', '-e', source])
}
