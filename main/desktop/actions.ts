import { join } from 'node:path'
import { app, dialog, shell } from 'electron'
import type { Core } from '../core'
import { messageOf } from '../protocol'
import { activitiesOf, shorten } from '../support/activities'
import type { Dashboard } from './dashboard'
import type { DeviceState } from './device-state'
import type { LoginItemSwitch } from './login-item'

const LOGIN_ITEM_SETTINGS = 'x-apple.systempreferences:com.apple.LoginItems-Settings.extension'
const MOST_NAMED_RUNS = 5

interface ActionDependencies {
  core: Core
  state: DeviceState
  dashboard: Dashboard
  loginItem: LoginItemSwitch
}

/** Windows live in tmux and outlast the app. API runs are its children and do not. */
async function mayQuit(state: DeviceState): Promise<boolean> {
  const runs = activitiesOf(state.current).filter(({ kind }) => kind === 'run')
  if (runs.length === 0) return true
  const names = runs.slice(0, MOST_NAMED_RUNS).map(({ name }) => `• ${shorten(name, 60)}`)
  app.focus({ steal: true })
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    message: runs.length === 1 ? 'Quit and stop the API run?' : `Quit and stop ${runs.length} API runs?`,
    detail: `${names.join('\n')}\n\nA stopped run can be resumed later. Windows keep running in tmux.`,
    buttons: ['Cancel', 'Quit'],
    defaultId: 0,
    cancelId: 0,
  })
  return response === 1
}

/** A menu has no place for a failure, so it gets a dialog. */
async function attempt(message: string, action: () => unknown): Promise<void> {
  try {
    await action()
  } catch (error) {
    await dialog.showMessageBox({ type: 'error', message, detail: messageOf(error) })
  }
}

/** What the tray and the menu bar can do. */
export function createActions({ core, state, dashboard, loginItem }: ActionDependencies) {
  return {
    open: (route?: string) => dashboard.open(route),
    setConnected: (connect: boolean) =>
      attempt('The setting was not saved', () => core.call('update_settings', { connect })),
    setStartAtLogin: (enabled: boolean) => attempt('Start at login was not changed', () => loginItem.set(enabled)),
    openLoginItemSettings: () => attempt('System Settings did not open', () => shell.openExternal(LOGIN_ITEM_SETTINGS)),
    showLogs: () => shell.openPath(join(core.host.stateDir, 'logs')),
    async quit() {
      if (await mayQuit(state)) app.quit()
    },
  }
}

export type Actions = ReturnType<typeof createActions>
