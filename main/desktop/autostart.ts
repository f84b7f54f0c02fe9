import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { readText } from '../support/state-file'

const entryPath = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart/claude-proxy.desktop')

/** The Desktop Entry Specification quotes an argument, then escapes the result as a string. `%` starts a field code. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&')}"`
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%')
}

/** A desktop's own settings turn an entry off by adding a line to it. */
export function hasAutostartEntry(): boolean {
  const switchedOff = /^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)/im
  return existsSync(entryPath()) && !switchedOff.test(readText(entryPath()))
}

export function writeAutostartEntry(argv: string[]): void {
  const lines = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Claude Proxy',
    'Icon=claude-proxy-desktop',
    `Exec=${argv.map(quote).join(' ')}`,
    'Terminal=false',
  ]
  mkdirSync(dirname(entryPath()), { recursive: true })
  writeFileAtomic.sync(entryPath(), `${lines.join('\n')}\n`)
}

export const removeAutostartEntry = (): void => rmSync(entryPath(), { force: true })
