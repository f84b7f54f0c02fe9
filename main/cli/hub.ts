import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openLog } from '../core/log'
import { readHubConfig } from '../hub/config'
import { isLocked } from '../hub/store/lock'
import { readText } from '../support/state-file'
import { closeOnSignal } from './signals'

/** Where a running hub leaves its address, for `hub token --link`. */
const addressPath = (folder: string) => join(folder, 'address')

export async function hub({ port, hostname }: { port: number; hostname: string }): Promise<void> {
  const config = readHubConfig()
  const logFile = openLog(config.stateDir, 'hub', config.logLevel)
  const { startHub } = await import('../hub')
  const running = await startHub({ ...config, port, hostname: hostname.trim(), log: logFile.log })
  writeFileSync(addressPath(config.folder), running.url)
  closeOnSignal(async () => {
    rmSync(addressPath(config.folder), { force: true })
    await running.close()
    await logFile.close()
  })
  console.log(`The hub is running at ${running.url}${config.publicUrl ? ` for ${config.publicUrl}` : ''}`)
  // Elsewhere than on a terminal, the output is somebody's log.
  if (process.stdout.isTTY) console.log(`Sign in with this link, which works once: ${running.createSignInLink()}`)
  else console.log('To sign in, run: claude-proxy hub token --link')
}

export async function hubToken({ link }: { link?: boolean }): Promise<void> {
  const { folder, token } = readHubConfig()
  if (!link) return console.log(token)
  // The address of a hub that was killed may be another program's by now, and must not get the token.
  if (!existsSync(addressPath(folder)) || !isLocked(folder)) {
    throw new Error(`No hub is running on ${folder}. Start it with \`claude-proxy hub\`.`)
  }
  const response = await fetch(`${readText(addressPath(folder))}/api/sign-in-links`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  })
  if (!response.ok) throw new Error('The hub refused the token. Run this with the HUB_TOKEN that the hub was given.')
  console.log(((await response.json()) as { url: string }).url)
}
