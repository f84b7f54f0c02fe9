import '@xterm/xterm/css/xterm.css'
import './terminal.css'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal } from '@xterm/xterm'
import type { Connection } from '../connection/connection'
import { randomId } from '../support/random-id'

/** Far below the 100,000 characters at which output pauses, and few enough frames. */
const ACK_BATCH = 5000

export const FONT_SIZE = 12.5
export const FONT_FAMILY = getComputedStyle(document.documentElement).getPropertyValue('--font-mono')

const THEME = {
  background: '#111114',
  foreground: '#dcdce3',
  selectionBackground: '#7c8ef555',
  black: '#2a2a31',
  red: '#ff7b7b',
  green: '#62d392',
  yellow: '#eec168',
  blue: '#7aa7ff',
  magenta: '#cf9bff',
  cyan: '#62cfd8',
  white: '#c9c9d2',
  brightBlack: '#85858f',
  brightRed: '#ffa0a0',
  brightGreen: '#8be3b0',
  brightYellow: '#f6d692',
  brightBlue: '#a3c2ff',
  brightMagenta: '#e0bbff',
  brightCyan: '#93e2e8',
  brightWhite: '#ffffff',
}

function openLink(_: MouseEvent, url: string): void {
  if (/^https?:/.test(url) && confirm(`Open ${url}?`)) window.open(url, '_blank', 'noreferrer')
}

export function createTerminal(options: ConstructorParameters<typeof Terminal>[0]): Terminal {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: FONT_FAMILY,
    fontSize: FONT_SIZE,
    theme: THEME,
    macOptionClickForcesSelection: true,
    linkHandler: { activate: openLink },
    ...options,
  })
  terminal.loadAddon(new Unicode11Addon())
  terminal.unicode.activeVersion = '11'
  // Tab and Escape belong to the program, so the keyboard needs another way out.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== 'F6') return true
    document.querySelector<HTMLElement>('.pane-tabs [aria-current]')?.focus()
    event.preventDefault()
    return false
  })
  return terminal
}

/** tmux has answered the program's questions already. A second answer would arrive as typed text. */
export function silenceReplies({ parser }: Terminal): void {
  const swallow = () => true
  for (const query of ['c', '>c', '=c', 'n', '?n', '$p', '?$p', '>q', 't', '?u']) {
    const [, prefix, intermediates, final = ''] = /^([>=?])?(\$)?(.)$/.exec(query) ?? []
    parser.registerCsiHandler({ prefix, intermediates, final }, swallow)
  }
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, swallow)
  for (const colour of [4, 10, 11, 12]) parser.registerOscHandler(colour, (data) => data.includes('?'))
}

interface StreamHooks {
  /** Sends the command that opens the stream. */
  open(streamId: string): Promise<unknown>
  onReset?(): void
  onEnd(reason?: string): void
}

/** Joins a terminal to a stream on the machine. */
export function attachStream(connection: Connection, terminal: Terminal, { open, onReset, onEnd }: StreamHooks) {
  const streamId = randomId()
  let isOpen = true
  let drawn = 0

  const draw = (data: string) =>
    terminal.write(data, () => {
      drawn += data.length
      if (drawn < ACK_BATCH || !isOpen) return
      connection.post({ type: 'terminal_ack', streamId, length: drawn })
      drawn = 0
    })

  const stopListening = connection.onEvent((event) => {
    if (!('streamId' in event) || event.streamId !== streamId) return
    if (event.type === 'terminal_closed') return onEnd()
    if (event.type === 'terminal_reset') {
      // In its turn, behind the output that still waits to be parsed.
      terminal.write('\x1bc', () => {
        if (!isOpen) return
        terminal.resize(event.cols, event.rows)
        onReset?.()
      })
    }
    draw(event.data)
  })
  const input = terminal.onData((data) => connection.post({ type: 'terminal_input', streamId, data }))
  open(streamId).catch((error: Error) => isOpen && onEnd(error.message))

  return {
    streamId,
    close() {
      isOpen = false
      stopListening()
      input.dispose()
      connection.post({ type: 'close_terminal', streamId })
    },
  }
}
