import { Menu, Tray } from 'electron'
import type { Actions } from './actions'
import type { DeviceState } from './device-state'
import { appFile } from './files'
import type { LoginItemSwitch } from './login-item'
import { type TrayShape, trayMenu, trayShape, trayTooltip } from './tray-menu'

/** With a fixed id, macOS keeps the icon where the user has dragged it. */
const TRAY_ID = '6f1d5c0e-8b0a-4c57-9d43-2a7be1c94f30'

const isMac = process.platform === 'darwin'

/** macOS tints an image whose name ends in `Template` to suit the menu bar. */
const iconFile = (shape: TrayShape): string => appFile('assets/tray', `${shape}${isMac ? 'Template' : ''}.png`)

interface TrayDependencies {
  state: DeviceState
  loginItem: LoginItemSwitch
  actions: Actions
}

export function setUpTray({ state, loginItem, actions }: TrayDependencies): void {
  const firstIcon = iconFile('disconnected')
  const tray = isMac ? new Tray(firstIcon, TRAY_ID) : new Tray(firstIcon)
  const shown = { shape: '', menu: '' }

  function draw(): void {
    const shape = trayShape(state.current)
    const items = trayMenu(state.current, loginItem.current, actions)
    // Replacing the menu closes it on some desktops, so it is left alone unless it differs.
    const menu = JSON.stringify(items)
    if (shape !== shown.shape) tray.setImage(iconFile(shape))
    if (menu !== shown.menu) {
      tray.setContextMenu(Menu.buildFromTemplate(items))
      tray.setToolTip(trayTooltip(state.current))
    }
    Object.assign(shown, { shape, menu })
  }

  state.watch(draw)
  loginItem.onChange(() => {
    // A click ticks the box by itself, even where the change then fails.
    shown.menu = ''
    draw()
  })
  // Approval is given in System Settings, which tells us nothing. On macOS a click opens the menu.
  if (isMac) tray.on('mouse-enter', () => loginItem.read())
  else tray.on('click', () => actions.open())
}
