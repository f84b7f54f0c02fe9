import { readVariables } from '../core/variables'
import { loadApiToken } from '../http/api-token'
import { type CoreClient, connectToCore } from './core-client'

async function signInLink(core: CoreClient | undefined): Promise<string> {
  if (!core) throw new Error('Claude Proxy is not running. Open the app, or run `claude-proxy start`.')
  return (await core.call('create_sign_in_link', {})).url
}

/** The running app comes first: it may have been started with another CLAUDE_PROXY_API_TOKEN than this shell has. */
async function apiToken(core: CoreClient | undefined): Promise<string> {
  const access = await core?.call('get_api_access', {}).catch(() => undefined)
  const { stateDir, variables } = readVariables()
  return access?.token ?? loadApiToken(stateDir, variables)
}

export async function token({ link }: { link?: boolean }): Promise<void> {
  const core = await connectToCore()
  try {
    console.log(await (link ? signInLink(core) : apiToken(core)))
  } finally {
    await core?.close()
  }
}
