import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { safeStorage } from 'electron'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { fileSecretStore, type SecretStore } from '../core/secrets'
import { messageOf } from '../protocol'
import type { TokenStorage } from '../protocol/desktop'
import type { Notices } from '../support/notices'
import { checkFormat, FORMAT_VERSION, readText } from '../support/state-file'

const NOTICE_ID = 'keychain'
const encryptedToken = z.object({ data: z.base64() })

/** Linux's `basic_text` encrypts with a key that everyone knows, which is no better than a file and only looks safer. */
const hasKeychain = (): boolean =>
  process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'

/** Where the token is, or would be put. */
export async function tokenStorage(stateDir: string): Promise<TokenStorage> {
  return hasKeychain() && !(await fileSecretStore(stateDir).read()) ? 'keychain' : 'file'
}

/**
 * Keeps the backend's token encrypted with a key from the system's keychain. A token that `claude-proxy start` saved in
 * its plain file is always the newer one, since saving here removes that file. It is left there for both to use.
 */
export class TokenStore {
  private failure?: string
  private notices?: Notices

  readonly open = (stateDir: string): SecretStore => {
    const plain = fileSecretStore(stateDir)
    const path = join(stateDir, 'proxy-token.encrypted.json')
    return {
      read: async () => {
        const token = await plain.read()
        if (token) rmSync(path, { force: true })
        // The keychain may prompt, so it is not touched until there is a token.
        return existsSync(path) ? this.decrypt(path) : token
      },
      write: async (token) => {
        if (token && hasKeychain() && (await safeStorage.isAsyncEncryptionAvailable())) {
          await this.encrypt(path, token)
          await plain.write(undefined)
        } else {
          await plain.write(token)
          rmSync(path, { force: true })
        }
        this.notices?.clear(NOTICE_ID)
      },
    }
  }

  /** The token is read before there is anyone to tell of a failure. */
  reportTo(notices: Notices): void {
    this.notices = notices
    if (this.failure) notices.raise({ id: NOTICE_ID, message: this.failure })
  }

  private async encrypt(path: string, token: string): Promise<void> {
    const data = (await safeStorage.encryptStringAsync(token)).toString('base64')
    await writeFileAtomic(path, JSON.stringify({ version: FORMAT_VERSION, data }), { mode: 0o600 })
  }

  /** A locked keychain must neither stop the app nor cost the token. */
  private async decrypt(path: string): Promise<string | undefined> {
    try {
      const contents = JSON.parse(readText(path))
      checkFormat(path, contents)
      const encrypted = Buffer.from(encryptedToken.parse(contents).data, 'base64')
      const { result, shouldReEncrypt } = await safeStorage.decryptStringAsync(encrypted)
      if (shouldReEncrypt) await this.encrypt(path, result)
      return result
    } catch (error) {
      this.failure = `The backend token cannot be read. Unlock the keychain and restart Claude Proxy, or enter the token again in Settings. (${messageOf(error)})`
      return undefined
    }
  }
}
