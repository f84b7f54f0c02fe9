import { createHmac, randomUUID } from 'node:crypto'
import { createWriteStream, mkdirSync } from 'node:fs'
import { open, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { hashSecret } from '../http/access/token'
import { MAX_DOWNLOAD_BYTES, ProxyError } from '../protocol'

/** Longer than a message can wait for its device. */
const LIFE_MS = 48 * 3600_000

export const TOO_LARGE = new ProxyError('too_large', 'An attachment may have 100 MB.')

async function* limited(source: Readable): AsyncIterable<Buffer> {
  let bytes = 0
  // The request has to outlive a refusal, to carry it.
  for await (const chunk of source.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length
    if (bytes > MAX_DOWNLOAD_BYTES) throw TOO_LARGE
    yield chunk
  }
}

export interface Grant {
  id: string
  expires: number
  signature: string
}

/** Files on their way to a device, which fetches them by a signed URL and without its token. */
export class Attachments {
  constructor(
    private readonly folder: string,
    private readonly key: string,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
  }

  async store(source: Readable): Promise<Grant> {
    const id = randomUUID()
    const path = join(this.folder, id)
    try {
      await pipeline(limited(source), createWriteStream(path, { mode: 0o600, flush: true }))
    } catch (error) {
      await rm(path, { force: true })
      throw error
    }
    const expires = Date.now() + LIFE_MS
    return { id, expires, signature: this.sign(id, expires) }
  }

  async read({ id, expires, signature }: Grant): Promise<{ size: number; stream: Readable }> {
    if (hashSecret(signature) !== hashSecret(this.sign(id, expires))) {
      throw new ProxyError('forbidden', 'The signature of this link is wrong.')
    }
    const file = expires > Date.now() && (await open(join(this.folder, id)).catch(() => undefined))
    if (!file) throw new ProxyError('not_found', 'This attachment has expired. Attach it again.')
    return { size: (await file.stat()).size, stream: file.createReadStream() }
  }

  async sweep(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name)
      if ((await stat(path)).mtimeMs < Date.now() - LIFE_MS) await rm(path)
    }
  }

  private sign(id: string, expires: number): string {
    return createHmac('sha256', this.key).update(`${id}.${expires}`).digest('base64url')
  }
}
