import { existsSync } from 'node:fs'
import { join } from 'node:path'
import Conf, { type Options } from 'conf'
import {
  type CommandFields,
  type Preferences,
  ProxyError,
  parseConnectionString,
  preferences,
  type SettingsView,
} from '../protocol'
import { Emitter } from '../support/emitter'
import type { Notices } from '../support/notices'
import { checkFormat, FORMAT_VERSION, readText, setAside } from '../support/state-file'
import type { SecretStore } from './secrets'
import type { Variables } from './variables'

type Saved = Record<string, unknown>

/** The desktop app opens the file with electron-store, which extends `conf`. */
export type OpenStore = (options: Options<Saved> & { cwd: string }) => Pick<Conf<Saved>, 'store' | 'set'>

const DEFAULTS: Preferences = {
  serverUrl: '',
  connect: true,
  allowInsecureBackend: false,
  allowedHosts: [],
  globalHooks: false,
  notifications: true,
  keepAwake: true,
  claudePath: '',
}

const VARIABLE_NAMES = {
  serverUrl: 'SERVER_URL',
  proxyToken: 'PROXY_TOKEN',
  claudePath: 'CLAUDE_PATH',
  allowInsecureBackend: 'ALLOW_INSECURE_BACKEND',
  allowedHosts: 'ALLOWED_HOSTS',
} as const

const savedPreferences = preferences.partial()

function parseSwitch(name: string, value: string): boolean {
  if (/^(1|true|yes|on)$/i.test(value)) return true
  if (/^(0|false|no|off)$/i.test(value)) return false
  throw new ProxyError('bad_request', `${name} is "${value}". Set it to true or false.`)
}

type Pinned = Partial<Preferences> & { proxyToken?: string }

function fromVariables({
  SERVER_URL,
  PROXY_TOKEN,
  CLAUDE_PATH,
  ALLOW_INSECURE_BACKEND,
  ALLOWED_HOSTS,
}: Variables): Pinned {
  return {
    ...(SERVER_URL && parseConnectionString(SERVER_URL)),
    ...(PROXY_TOKEN && { proxyToken: PROXY_TOKEN }),
    ...(CLAUDE_PATH && { claudePath: CLAUDE_PATH }),
    ...(ALLOW_INSECURE_BACKEND && {
      allowInsecureBackend: parseSwitch('ALLOW_INSECURE_BACKEND', ALLOW_INSECURE_BACKEND),
    }),
    ...(ALLOWED_HOSTS && { allowedHosts: ALLOWED_HOSTS.split(/[\s,]+/).filter(Boolean) }),
  }
}

function setAsideIfDamaged(path: string, notices: Notices): void {
  if (!existsSync(path)) return
  const text = readText(path)
  try {
    const contents = { version: FORMAT_VERSION, ...JSON.parse(text) }
    checkFormat(path, contents)
    savedPreferences.parse(contents)
  } catch (error) {
    setAside(path, error, { notices })
  }
}

interface SettingsSources {
  stateDir: string
  variables: Variables
  notices: Notices
  secrets: SecretStore
  openStore?: OpenStore
}

/** The saved settings, under whatever the environment and `.env` decide. */
export class Settings {
  private readonly changed = new Emitter()
  readonly onChange = this.changed.subscribe
  private readonly store: ReturnType<OpenStore>
  private readonly pinned: Pinned
  private saved: Partial<Preferences>

  static async load(sources: SettingsSources): Promise<Settings> {
    return new Settings(sources, await sources.secrets.read())
  }

  private constructor(
    private readonly sources: SettingsSources,
    private savedToken: string | undefined,
  ) {
    const { stateDir, variables, notices, openStore = (options) => new Conf(options) } = sources
    setAsideIfDamaged(join(stateDir, 'config.json'), notices)
    this.store = openStore({ cwd: stateDir, configFileMode: 0o600, deserialize: (text) => JSON.parse(text.trim()) })
    this.saved = savedPreferences.parse(this.store.store)
    this.pinned = fromVariables(variables)
  }

  get values(): Preferences {
    const { proxyToken: _, ...pinned } = this.pinned
    return { ...DEFAULTS, ...this.saved, ...pinned }
  }

  get proxyToken(): string | undefined {
    return this.pinned.proxyToken ?? this.savedToken
  }

  view(): SettingsView {
    const pinned = Object.fromEntries(Object.entries(VARIABLE_NAMES).filter(([name]) => name in this.pinned))
    return { ...this.values, hasProxyToken: Boolean(this.proxyToken), pinned }
  }

  async update(given: CommandFields<'update_settings'>): Promise<void> {
    const requested: Pinned = { ...given, ...(given.serverUrl && parseConnectionString(given.serverUrl)) }
    const entries = Object.entries(requested).filter(
      ([name, value]) => value !== undefined && !this.isPinned(name, value),
    )
    const { proxyToken, ...changes }: Pinned = Object.fromEntries(entries)
    if (proxyToken !== undefined) {
      await this.sources.secrets.write(proxyToken || undefined)
      this.savedToken = proxyToken || undefined
    }
    this.store.set({ version: FORMAT_VERSION, ...changes })
    this.saved = { ...this.saved, ...changes }
    this.changed.emit()
  }

  /** Refuses a change that a variable would override, rather than save it to no effect. */
  private isPinned(name: string, value: unknown): boolean {
    if (!(name in this.pinned)) return false
    const key = name as keyof typeof VARIABLE_NAMES
    if (String(this.pinned[key]) === String(value)) return true
    throw new ProxyError('bad_request', `${VARIABLE_NAMES[key]} is set in the environment or in .env. Change it there.`)
  }
}
