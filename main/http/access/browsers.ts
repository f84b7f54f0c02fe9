import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { ProxyError } from '../../protocol'
import type { Host } from '../../support/host'
import { StateFile } from '../../support/state-file'
import { hashSecret, newSecret } from './token'

export const LINK_MINUTES = 10
/** Past this, the browser that was seen longest ago is signed out. */
const MAX_BROWSERS = 100
/** `lastSeenAt` is this coarse, so that a request seldom writes a file. */
const SEEN_STEP_MS = 10 * 60_000

export const browser = z.object({ id: z.string(), name: z.string(), createdAt: z.number(), lastSeenAt: z.number() })
const savedBrowser = browser.extend({ secretHash: z.string(), tokenMark: z.string() })
export type Browser = z.infer<typeof savedBrowser>

const BROWSER_MARKS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ }
const SYSTEM_NAMES = ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'Linux']

function nameOf(userAgent: string): string {
  const name = Object.entries(BROWSER_MARKS).find(([, mark]) => mark.test(userAgent))?.[0] ?? 'A browser'
  const system = SYSTEM_NAMES.find((system) => userAgent.includes(system))
  return system ? `${name} on ${system}` : name
}

/** The browsers that are signed in, each with a secret of its own, and the one-time codes that sign one in. */
export class Browsers {
  private readonly file: StateFile<Browser[]>
  private saved: Browser[]
  private readonly codeExpiries = new Map<string, number>()
  private readonly connections = new Set<{ browserId: string; cut(): void }>()

  /** A new token signs every browser out: whoever had the old one could have signed one in. */
  constructor(
    path: string,
    private readonly token: string,
    host: Pick<Host, 'notices'>,
  ) {
    this.file = new StateFile(path, z.array(savedBrowser), host)
    this.saved = (this.file.read() ?? []).filter(({ id, tokenMark }) => tokenMark === hashSecret(id + token))
  }

  list(): Browser[] {
    return this.saved.toSorted((a, b) => b.lastSeenAt - a.lastSeenAt)
  }

  createCode(): string {
    for (const [hash, expiry] of this.codeExpiries) if (expiry < Date.now()) this.codeExpiries.delete(hash)
    const code = newSecret()
    this.codeExpiries.set(hashSecret(code), Date.now() + LINK_MINUTES * 60_000)
    return code
  }

  redeemCode(code: string): boolean {
    const hash = hashSecret(code)
    const expiry = this.codeExpiries.get(hash) ?? 0
    this.codeExpiries.delete(hash)
    return expiry >= Date.now()
  }

  /** Returns the browser's secret, which is not kept. */
  signIn(userAgent = ''): string {
    for (const { id } of this.list().slice(MAX_BROWSERS - 1)) this.signOut(id)
    const [secret, now] = [newSecret(), Date.now()]
    const added = { id: randomUUID(), name: nameOf(userAgent), createdAt: now, lastSeenAt: now }
    this.save([
      ...this.saved,
      { ...added, secretHash: hashSecret(secret), tokenMark: hashSecret(added.id + this.token) },
    ])
    return secret
  }

  recognize(secret: string): Browser | undefined {
    const hash = hashSecret(secret)
    const found = this.saved.find(({ secretHash }) => secretHash === hash)
    if (found && Date.now() - found.lastSeenAt > SEEN_STEP_MS) {
      found.lastSeenAt = Date.now()
      this.save(this.saved)
    }
    return found
  }

  /** Has `cut` called if the browser is signed out before the returned function is. */
  track(browserId: string, cut: () => void): () => void {
    const connection = { browserId, cut }
    this.connections.add(connection)
    return () => this.connections.delete(connection)
  }

  signOut(id: string): void {
    const others = this.saved.filter((browser) => browser.id !== id)
    if (others.length === this.saved.length) throw new ProxyError('not_found', 'No such browser is signed in.')
    this.save(others)
    for (const { browserId, cut } of this.connections) if (browserId === id) cut()
  }

  private save(browsers: Browser[]): void {
    this.file.write(browsers)
    this.saved = browsers
  }
}
