import { contextBridge, ipcRenderer } from 'electron'
import type { CallResult, DesktopBridge, DesktopCalls, DesktopChannel } from '../main/protocol/desktop'

const send = (channel: DesktopChannel, ...args: unknown[]) => ipcRenderer.send(channel, ...args)

function listen<T>(channel: DesktopChannel, listener: (value: T) => void): () => void {
  // Electron's event object would hand the page all of ipcRenderer.
  const forward = (_: unknown, value: T) => listener(value)
  ipcRenderer.on(channel, forward)
  return () => void ipcRenderer.off(channel, forward)
}

function call<Name extends keyof DesktopCalls>(name: Name): DesktopCalls[Name] {
  const invoke = async (argument?: unknown) => {
    const result: CallResult = await ipcRenderer.invoke('call' satisfies DesktopChannel, name, argument)
    if ('failure' in result) throw new Error(result.failure)
    return result.value
  }
  return invoke as DesktopCalls[Name]
}

const bridge: DesktopBridge = {
  platform: process.platform,
  send: (frame) => send('frame', frame),
  onEvent: (listener) => listen('event', listener),
  onNavigate: (listener) => listen('navigate', listener),
  pickFolder: call('pickFolder'),
  getLoginItem: call('getLoginItem'),
  setLoginItem: call('setLoginItem'),
  getTokenStorage: call('getTokenStorage'),
  openInTerminal: call('openInTerminal'),
  setWatchedWindow: call('setWatchedWindow'),
}

send('connect')
contextBridge.exposeInMainWorld('desktop', bridge)
