import { app, type MenuItemConstructorOptions as Item, Menu } from 'electron'
import { VERSION } from '../support/version'
import type { Actions } from './actions'
import { appFile } from './files'

const separator: Item = { type: 'separator' }

/** On Linux the page sees a key first, so Ctrl+N, Ctrl+W and Ctrl+C still reach a terminal that has the focus. */
export function setUpAppMenu({ open, quit, showLogs }: Actions): void {
  const isMac = process.platform === 'darwin'
  const settings: Item = { label: 'Settings…', accelerator: 'CmdOrCtrl+,', click: () => open('#/settings') }
  const quitItem: Item = { label: 'Quit Claude Proxy', accelerator: 'CmdOrCtrl+Q', click: quit }
  const macMenu: Item = {
    label: app.name,
    submenu: [
      { role: 'about' },
      separator,
      settings,
      separator,
      { role: 'hide' },
      { role: 'hideOthers' },
      separator,
      quitItem,
    ],
  }
  const menus: Item[] = [
    {
      label: 'File',
      submenu: [
        { label: 'New Window…', accelerator: 'CmdOrCtrl+N', click: () => open('#/new') },
        { label: 'Close Dashboard', role: 'close' },
        ...(isMac ? [] : [separator, settings, separator, quitItem]),
      ],
    },
    { role: 'editMenu' },
    {
      label: 'View',
      submenu: [
        { label: 'Overview', accelerator: 'CmdOrCtrl+Shift+O', click: () => open('#/') },
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
        { role: 'reload' },
        { role: 'toggleDevTools' },
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    {
      role: 'help',
      submenu: [{ label: 'Show Logs', click: showLogs }, ...(isMac ? [] : [{ role: 'about' } as const])],
    },
  ]
  app.setAboutPanelOptions({
    applicationName: app.name,
    applicationVersion: VERSION,
    iconPath: appFile('assets/icon.png'),
  })
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? [macMenu, ...menus] : menus))
}

/** Electron has no context menu of its own. */
export function showContextMenu({ isEditable, selectionText }: Electron.ContextMenuParams): void {
  const editing: Item[] = [{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }, separator, { role: 'selectAll' }]
  if (isEditable || selectionText) Menu.buildFromTemplate(isEditable ? editing : [{ role: 'copy' }]).popup()
}
