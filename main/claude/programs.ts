import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { shellEnv } from 'shell-env'
import which from 'which'
import { ProxyError } from '../protocol'
import { expandPath } from '../support/user-path'

export type Environment = Record<string, string>

const LOGIN_SHELL_TIMEOUT_MS = 10_000

/** Our secrets, our host's variables, and those by which a parent Claude marks its children. */
const WITHHELD =
  /^(PROXY_TOKEN|HUB_TOKEN|SERVER_URL|CLAUDE_PROXY_(API_TOKEN|ENV_FILE|WINDOW)|ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|npm_.*|TMUX|TMUX_PANE|CLAUDECODE|CLAUDE_PID|CLAUDE_EFFORT|CLAUDE_CODE_(CHILD_SESSION|SESSION_.*|ENTRYPOINT|EXECPATH|SSE_PORT|MESSAGING_.*)|DISABLE_AUTO_UPDATE|ZSH_TMUX_AUTOSTART(ED)?)$/

export const installCommand = (program: 'tmux' | 'curl' | 'claude'): string => {
  if (program === 'claude') return 'curl -fsSL https://claude.ai/install.sh | bash'
  return process.platform === 'darwin' ? `brew install ${program}` : `sudo apt install ${program}`
}

/** An environment that is safe to hand to tmux, a shell or Claude. */
export function withoutSecrets(env: NodeJS.ProcessEnv): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && !WITHHELD.test(entry[0]),
    ),
  )
}

/** Finder, a login item and systemd start us with a bare PATH and no locale, so ask the login shell. */
async function loadEnvironment(): Promise<Environment> {
  const none: Environment = {}
  const login = await Promise.race([shellEnv().catch(() => none), delay(LOGIN_SHELL_TIMEOUT_MS, none, { ref: false })])
  const loginPath = login.PATH?.split(delimiter) ?? []
  // Folders that only our caller has (a virtualenv, say) were put first on purpose.
  const callersOwn = (process.env.PATH?.split(delimiter) ?? []).filter((folder) => !loginPath.includes(folder))
  const usual = [join(homedir(), '.local/bin'), '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin']
  const PATH = [...new Set([...callersOwn, ...loginPath, ...usual])].filter(Boolean).join(delimiter)
  const LANG = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'
  return withoutSecrets({ LANG, ...login, ...process.env, PATH })
}

/** The Agent SDK's copy of the CLI, which npm installs have and the desktop packages leave out. */
function bundledClaude(): string | undefined {
  try {
    const manifest = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/package.json`
    return join(dirname(createRequire(import.meta.url).resolve(manifest)), 'claude')
  } catch {
    return undefined
  }
}

/** Finds the programs that we run, and the environment to run them in. */
export class Programs {
  private loaded?: Promise<Environment>

  constructor(private readonly settings: () => { claudePath: string; claudeConfigDir?: string }) {}

  async environment(): Promise<Environment> {
    this.loaded ??= loadEnvironment()
    // Claude must write where we read, whatever the login shell says.
    const { CLAUDE_CONFIG_DIR: _, ...env } = await this.loaded
    const { claudeConfigDir } = this.settings()
    return claudeConfigDir ? { ...env, CLAUDE_CONFIG_DIR: claudeConfigDir } : env
  }

  async find(program: 'tmux' | 'curl' | 'claude'): Promise<string> {
    const search = { path: (await this.environment()).PATH, nothrow: true } as const
    const chosen = program === 'claude' && this.settings().claudePath
    if (chosen) {
      const found = which.sync(chosen.includes('/') ? expandPath(chosen) : chosen, search)
      if (found) return found
      throw new ProxyError(
        'missing_program',
        `CLAUDE_PATH is ${chosen}, which is not a program. Correct it or remove it.`,
      )
    }
    const found = which.sync(program, search) ?? (program === 'claude' ? bundledClaude() : undefined)
    if (found) return found
    throw new ProxyError('missing_program', `${program} was not found. Install it with: ${installCommand(program)}`)
  }
}
