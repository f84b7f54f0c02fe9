import { join } from 'node:path'
import type { Variables } from '../core/variables'
import { loadToken } from './access/token'

export const loadApiToken = (stateDir: string, variables: Variables): string =>
  loadToken(join(stateDir, 'token'), variables.CLAUDE_PROXY_API_TOKEN)
