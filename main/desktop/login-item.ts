import { app } from 'electron'
import type { LoginItem } from '../protocol/desktop'
import { Emitter } from '../support/emitter'
import { hasAutostartEntry, removeAutostartEntry, writeAutostartEntry } from './autostart'

const QUIET_FLAG = '--hidden'
/** They say where the settings are, so a start at login needs them too. Neither is a secret. */
const KEPT_VARIABLES = ['CLAUDE_PROXY_HOME', 'CLAUDE_PROXY_ENV_FILE']
const KEPT_FLAGS = /^--(no-sandbox$|password-store=)/

const isMac = process.platform === 'darwin'

/** With `argv`, asks about a second instance. */
export const startedAtLogin = (argv?: string[]): boolean =>
  (argv ?? process.argv).includes(QUIET_FLAG) || (isMac && !argv && app.getLoginItemSettings().wasOpenedAtLogin)

function commandAtLogin(): string[] {
  const variables = KEPT_VARIABLES.flatMap((name) => (process.env[name] ? `${name}=${process.env[name]}` : []))
  // An AppImage runs from a folder that is gone by the next login.
  const program = process.defaultApp ? [process.execPath, app.getAppPath()] : [process.env.APPIMAGE ?? process.execPath]
  const flags = process.argv.filter((argument) => KEPT_FLAGS.test(argument))
  return [...(variables.length > 0 ? ['env', ...variables] : []), ...program, ...flags, QUIET_FLAG]
}

function readLoginItem(): LoginItem {
  if (!isMac) return { state: hasAutostartEntry() ? 'on' : 'off' }
  if (!app.isPackaged) return { state: 'unavailable', reason: 'macOS starts only the installed app at login.' }
  const { status } = app.getLoginItemSettings()
  if (status === 'requires-approval') return { state: 'needs_approval' }
  return { state: status === 'enabled' ? 'on' : 'off' }
}

/** Start at login: a login item on macOS, an XDG autostart entry on Linux. The system holds the only record of it. */
export class LoginItemSwitch {
  private readonly changed = new Emitter()
  readonly onChange = this.changed.subscribe
  current = readLoginItem()

  read(): LoginItem {
    this.current = readLoginItem()
    this.changed.emit()
    return this.current
  }

  set(enabled: boolean): LoginItem {
    try {
      if (!isMac) enabled ? writeAutostartEntry(commandAtLogin()) : removeAutostartEntry()
      else if (app.isPackaged) app.setLoginItemSettings({ openAtLogin: enabled })
    } finally {
      this.read()
    }
    // macOS refuses without a word.
    if (enabled && this.current.state === 'off') {
      throw new Error('The system refused the login item. It takes only a signed app that is in Applications.')
    }
    return this.current
  }
}
