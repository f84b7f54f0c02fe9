import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { readText } from '../support/state-file'

/** Where the backend's token is kept. The desktop app uses the system's keychain instead of a file. */
export interface SecretStore {
  read(): Promise<string | undefined>
  write(token: string | undefined): Promise<void>
}

export function fileSecretStore(stateDir: string): SecretStore {
  const path = join(stateDir, 'proxy-token')
  return {
    read: async () => (existsSync(path) ? readText(path).trim() || undefined : undefined),
    write: async (token) => (token ? writeFileAtomic(path, token, { mode: 0o600 }) : rmSync(path, { force: true })),
  }
}
