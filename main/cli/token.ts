import { readVariables } from '../core/variables'
import { loadApiToken } from '../http/api-token'

export async function token(): Promise<void> {
  const { stateDir, variables } = readVariables()
  console.log(loadApiToken(stateDir, variables))
}
