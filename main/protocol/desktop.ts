import type { Event } from './index'

/** `unavailable` comes with a `reason`. `needs_approval` is macOS waiting for the user in System Settings. */
export interface LoginItem {
  state: 'on' | 'off' | 'needs_approval' | 'unavailable'
  reason?: string
}

/** Where the backend token is kept: the system's keychain, or, where there is none, a file that only the user can read. */
export type TokenStorage = 'keychain' | 'file'

/** What the page may ask of the desktop app, beside the protocol. A failure rejects with a message for the user. */
export interface DesktopCalls {
  /** Opens the system's folder picker. Null when it is cancelled. */
  pickFolder(startIn?: string): Promise<string | null>
  getLoginItem(): Promise<LoginItem>
  setLoginItem(enabled: boolean): Promise<LoginItem>
  getTokenStorage(): Promise<TokenStorage>
  /** Attaches the user's terminal application to the window. */
  openInTerminal(windowId: string): Promise<void>
  /** Names the window whose chat is on screen, or null. While the dashboard has the focus, it gets no notification. */
  setWatchedWindow(windowId: string | null): Promise<void>
}

/** `window.desktop`, which exists only in the desktop app. Each `on…` returns the function that unsubscribes. */
export interface DesktopBridge extends DesktopCalls {
  platform: string
  /** Sends one command as JSON text, as on a socket. Each page load is a new connection: send `sync_state` first. */
  send(frame: string): void
  onEvent(listener: (event: Event) => void): () => void
  /** The tray, a menu or a notification asks for a route, such as `#/w/<windowId>`. */
  onNavigate(listener: (route: string) => void): () => void
}

/** The IPC channels between the preload script and the main process. */
export type DesktopChannel = 'connect' | 'frame' | 'call' | 'event' | 'navigate'

/** A failure travels as a value, because Electron would put its own words in front of a thrown message. */
export type CallResult = { value: unknown } | { failure: string }
