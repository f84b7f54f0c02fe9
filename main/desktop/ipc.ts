import { dialog, type IpcMainEvent, type IpcMainInvokeEvent, ipcMain, type WebContents } from 'electron'
import { z } from 'zod'
import type { Core } from '../core'
import { messageOf } from '../protocol'
import type { CallResult, DesktopCalls, DesktopChannel } from '../protocol/desktop'
import { expandPath } from '../support/user-path'
import type { Dashboard } from './dashboard'
import type { LoginItemSwitch } from './login-item'
import { isPageUrl } from './page'
import { openInTerminal } from './terminal-app'
import { tokenStorage } from './token-store'

interface IpcDependencies {
  core: Core
  dashboard: Dashboard
  loginItem: LoginItemSwitch
}

/** Each call checks its own argument, which comes from the page. */
type Calls = { [Name in keyof DesktopCalls]: (argument: unknown) => ReturnType<DesktopCalls[Name]> }

function createCalls({ core, dashboard, loginItem }: IpcDependencies): Calls {
  return {
    async pickFolder(startIn) {
      if (!dashboard.window) return null
      const { filePaths } = await dialog.showOpenDialog(dashboard.window, {
        defaultPath: expandPath(z.string().default('~').parse(startIn)),
        properties: ['openDirectory', 'createDirectory'],
      })
      return filePaths[0] ?? null
    },
    getLoginItem: async () => loginItem.read(),
    setLoginItem: async (enabled) => loginItem.set(z.boolean().parse(enabled)),
    getTokenStorage: () => tokenStorage(core.host.stateDir),
    openInTerminal: (windowId) => openInTerminal(core, z.string().parse(windowId)),
    setWatchedWindow: async (windowId) => dashboard.setWatched(z.string().nullable().parse(windowId)),
  }
}

/** The one doorway between the page and the main process. */
export function setUpIpc(dependencies: IpcDependencies): void {
  const { core, dashboard } = dependencies
  const calls = new Map(Object.entries(createCalls(dependencies)))
  let connection: { receive(frame: string): void; close(): void } | undefined

  const isFromDashboard = ({ sender, senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
    sender === dashboard.window?.webContents && senderFrame?.parent === null && isPageUrl(senderFrame.url)

  function on(channel: DesktopChannel, listener: (page: WebContents, value: unknown) => void): void {
    ipcMain.on(channel, (event, value) => isFromDashboard(event) && listener(event.sender, value))
  }

  on('connect', (page) => {
    connection?.close()
    const client = core.connect({
      send: (event) => page.isDestroyed() || page.send('event' satisfies DesktopChannel, event),
    })
    const close = () => {
      page.off('destroyed', close)
      client.close()
    }
    page.once('destroyed', close)
    connection = { receive: (frame) => client.receiveText(frame), close }
    dashboard.setWatched(null)
  })

  on('frame', (_, frame) => connection?.receive(String(frame)))

  ipcMain.handle('call' satisfies DesktopChannel, async (event, name, argument): Promise<CallResult> => {
    const call = isFromDashboard(event) && calls.get(name)
    if (!call) return { failure: 'Only the dashboard may make this call.' }
    return call(argument).then(
      (value) => ({ value }),
      (error) => ({ failure: messageOf(error) }),
    )
  })
}
