import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { app, dialog, powerMonitor } from 'electron'
import Store, { type Options } from 'electron-store'
import type { OpenStore } from '../core/settings'
import { readVariables } from '../core/variables'
import { type Product, startProduct } from '../product'
import { messageOf } from '../protocol'
import { createActions } from './actions'
import { setUpAppMenu } from './app-menu'
import { Dashboard } from './dashboard'
import { DeviceState } from './device-state'
import { setUpIpc } from './ipc'
import { setUpKeepAwake } from './keep-awake'
import { LoginItemSwitch, startedAtLogin } from './login-item'
import { setUpNotifications } from './notifications'
import { registerPageScheme, servePage } from './page'
import { TokenStore } from './token-store'
import { setUpTray } from './tray'

const CLOSE_DEADLINE_MS = 10_000

/** electron-store has its own copy of `conf`, whose types the compiler tells apart. */
const openStore: OpenStore = (options) => new Store(options as Options<Record<string, unknown>>)

/** The instance lock follows `userData`, so there is one app for each state folder. */
function claimInstance(): boolean {
  const userData = join(readVariables().stateDir, 'desktop')
  mkdirSync(userData, { recursive: true, mode: 0o700 })
  app.setPath('userData', userData)
  return app.requestSingleInstanceLock()
}

function closeOnQuit(product: Product): void {
  // Without a listener, closing the dashboard would quit.
  app.on('window-all-closed', () => {})
  // Libraries that clean up on a signal end the process at once, unless someone else listens for it.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit())
  let isClosing = false
  app.on('will-quit', (event) => {
    event.preventDefault()
    if (isClosing) return
    isClosing = true
    Promise.race([product.close(), delay(CLOSE_DEADLINE_MS)]).finally(() => app.exit())
  })
}

export async function startDesktop(): Promise<void> {
  if (!claimInstance()) {
    console.log('Claude Proxy is already running. Its dashboard will open.')
    return app.exit()
  }
  registerPageScheme()
  await app.whenReady()
  if (process.platform === 'darwin') app.setActivationPolicy('accessory')

  const tokens = new TokenStore()
  const product = await startProduct({ secrets: tokens.open, openStore })
  const { core } = product
  closeOnQuit(product)
  tokens.reportTo(core.host.notices)
  powerMonitor.on('resume', () => product.wake())

  const state = await DeviceState.follow(core)
  const dashboard = new Dashboard(core.host)
  const loginItem = new LoginItemSwitch()
  const actions = createActions({ core, state, dashboard, loginItem })
  servePage()
  setUpIpc({ core, dashboard, loginItem })
  setUpAppMenu(actions)
  setUpTray({ state, loginItem, actions })
  setUpNotifications({ core, state, dashboard })
  setUpKeepAwake(state)

  app.on('second-instance', (_, argv) => startedAtLogin(argv) || dashboard.open())
  app.on('activate', () => dashboard.open())
  if (!startedAtLogin()) dashboard.open()
  console.log(`Claude Proxy is running${core.doors.api ? ` at ${core.doors.api.url}` : ''}`)
}

export async function reportFailedStart(error: unknown): Promise<void> {
  console.error(`Claude Proxy cannot start: ${messageOf(error)}`)
  // On Linux, an error box shows only once the app is ready.
  await app.whenReady()
  dialog.showErrorBox('Claude Proxy cannot start', messageOf(error))
  app.exit(1)
}
