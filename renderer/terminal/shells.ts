import { FitAddon } from '@xterm/addon-fit'
import { createStore } from 'zustand'
import type { Connection } from '../connection/connection'
import { attachStream, createTerminal } from './stream'

/** A shell beside a window's chat. It runs on while other views show, until its window closes or the link drops. */
class Shell {
  readonly terminal = createTerminal({ scrollback: 5000, cursorBlink: false })
  readonly store = createStore<{ ended?: string }>(() => ({}))
  private readonly element = Object.assign(document.createElement('div'), { className: 'shell' })
  private readonly fitter = new FitAddon()
  private stream?: ReturnType<typeof attachStream>

  constructor(
    private readonly connection: Connection,
    private readonly cwd: string,
  ) {
    this.terminal.loadAddon(this.fitter)
    this.terminal.onResize((size) => {
      if (this.stream) connection.post({ type: 'terminal_resize', streamId: this.stream.streamId, ...size })
    })
  }

  showIn(parent: HTMLElement): void {
    parent.append(this.element)
    if (this.terminal.element) return
    this.terminal.open(this.element)
    this.start()
  }

  fit(): void {
    if (this.element.offsetWidth > 0) this.fitter.fit()
  }

  start(): void {
    this.terminal.reset()
    this.fit()
    const { cwd, terminal, connection } = this
    this.store.setState({ ended: undefined })
    this.stream = attachStream(connection, terminal, {
      open: (streamId) => connection.call('open_shell', { streamId, cwd, cols: terminal.cols, rows: terminal.rows }),
      onEnd: (reason) => this.end(reason ?? 'The shell has ended.'),
    })
  }

  end(reason: string): void {
    if (!this.stream) return
    this.stream.close()
    this.stream = undefined
    this.store.setState({ ended: reason })
  }
}

const shells = new Map<string, Shell>()

export function shellOf(connection: Connection, windowId: string, cwd: string): Shell {
  const running = shells.get(windowId)
  if (running) return running
  const shell = new Shell(connection, cwd)
  shells.set(windowId, shell)
  const stop = connection.store.subscribe((state, before) => {
    if (state.epoch !== before.epoch) shell.end('The shell ended when the connection dropped.')
    if (state.windows.some((window) => window.windowId === windowId)) return
    stop()
    shells.delete(windowId)
    shell.end('Its window has closed.')
    shell.terminal.dispose()
  })
  return shell
}
