import { app, BrowserWindow, nativeTheme, screen, shell, type WebContents } from 'electron'
import { z } from 'zod'
import type { DesktopChannel } from '../protocol/desktop'
import { Emitter } from '../support/emitter'
import type { Host } from '../support/host'
import { StateFile } from '../support/state-file'
import { showContextMenu } from './app-menu'
import { appFile, ownFile } from './files'
import { isPageUrl, PAGE_URL } from './page'

const placement = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() })
type Placement = z.infer<typeof placement>

/** Moves a saved place onto a screen, since the one that it was on may be gone. */
function ontoScreen(saved: Placement): Electron.Rectangle {
  const { maximized: _, ...bounds } = saved
  const area = screen.getDisplayMatching(bounds).workArea
  const width = Math.min(bounds.width, area.width)
  const height = Math.min(bounds.height, area.height)
  const x = Math.min(Math.max(bounds.x, area.x), area.x + area.width - width)
  const y = Math.min(Math.max(bounds.y, area.y), area.y + area.height - height)
  return { x, y, width, height }
}

/** The dashboard's window. Closing it destroys the page, so that it then costs no memory or CPU. */
export class Dashboard {
  private readonly looked = new Emitter()
  /** The dashboard has gained the focus, or shows another window. */
  readonly onLook = this.looked.subscribe
  private readonly placement: StateFile<Placement>
  private watchedWindowId: string | null = null
  window?: BrowserWindow

  constructor(private readonly host: Host) {
    this.placement = new StateFile(ownFile('window.json'), placement, host)
  }

  /** Without a route, an open dashboard stays on its view. */
  open(route?: string): void {
    if (!this.window) this.load(this.create(), route ?? '#/')
    else if (route && this.window.webContents.isLoading()) this.load(this.window.webContents, route)
    else if (route) this.window.webContents.send('navigate' satisfies DesktopChannel, route)
    if (this.window?.isMinimized()) this.window.restore()
    this.window?.show()
    // Having no Dock icon, we are not brought to the front by showing a window.
    if (process.platform === 'darwin') app.focus({ steal: true })
  }

  setWatched(windowId: string | null): void {
    this.watchedWindowId = windowId
    this.looked.emit()
  }

  isWatching(windowId: string): boolean {
    return this.watchedWindowId === windowId && this.window?.isFocused() === true
  }

  private load(page: WebContents, route: string): void {
    page.loadURL(PAGE_URL + route).catch((err) => this.host.log.warn({ err }, 'the dashboard did not load'))
  }

  private create(): WebContents {
    const saved = this.placement.read()
    const window = new BrowserWindow({
      ...(saved ? ontoScreen(saved) : { width: 1280, height: 820 }),
      minWidth: 390,
      minHeight: 420,
      show: false,
      title: app.name,
      icon: appFile('assets/icon.png'),
      autoHideMenuBar: true,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0c0c0e' : '#f5f5f6',
      webPreferences: {
        preload: appFile('dist/preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        // On Linux it would download dictionaries from Google.
        spellcheck: process.platform === 'darwin',
      },
    })
    this.window = window
    if (saved?.maximized) window.maximize()
    window.on('focus', () => this.looked.emit())
    this.rememberPlace(window)
    window.on('closed', () => {
      this.window = undefined
    })
    this.confine(window.webContents)
    return window.webContents
  }

  private rememberPlace(window: BrowserWindow): void {
    // An X11 window manager shifts a new window by its frame, so it would creep down the screen at every opening.
    const asked = window.getNormalBounds()
    let given = asked
    window.once('focus', () => {
      given = window.getNormalBounds()
    })
    window.on('close', () => {
      const { x, y, width, height } = window.getNormalBounds()
      const corner = { x: x + asked.x - given.x, y: y + asked.y - given.y }
      try {
        this.placement.write({ ...corner, width, height, maximized: window.isMaximized() })
      } catch (err) {
        this.host.log.warn({ err }, "the dashboard's place was not saved")
      }
    })
  }

  /** The window shows our page and nothing else. Web and mail links go to the system; other schemes can run programs. */
  private confine(page: WebContents): void {
    const openOutside = (url: string) => {
      if (!/^(https?|mailto):/.test(url)) return
      shell.openExternal(url).catch((err) => this.host.log.warn({ err }, 'a link did not open'))
    }
    page.setWindowOpenHandler(({ url }) => {
      openOutside(url)
      return { action: 'deny' }
    })
    page.on('will-navigate', (event) => {
      if (isPageUrl(event.url)) return
      event.preventDefault()
      openOutside(event.url)
    })
    page.on('context-menu', (_, params) => showContextMenu(params))
    page.on('render-process-gone', (_, details) => {
      this.host.log.error(details, 'the dashboard crashed')
      // The next "Open dashboard" makes a new one.
      setImmediate(() => page.isDestroyed() || this.window?.close())
    })
  }
}
