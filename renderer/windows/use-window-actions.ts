import { Copy, Pencil, SquareTerminal, X } from 'lucide-react'
import type { WindowInfo } from '../../main/protocol'
import { useConnection } from '../connection/context'
import { isWorking } from '../connection/state'
import { desktop } from '../support/desktop'
import { ask } from '../ui/ask'
import { copyText } from '../ui/button'
import type { MenuItem } from '../ui/menu'
import { showError, showNote } from '../ui/toasts'

const quote = (word: string) => (/^[\w/.:@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)

/** What a window's menu and the palette offer. */
export function useWindowActions(): (window: WindowInfo) => MenuItem[] {
  const connection = useConnection()

  return (window) => {
    const { windowId, name } = window
    const rename = () =>
      ask({
        title: 'Rename window',
        field: { label: 'Name', initial: name },
        confirmLabel: 'Rename',
        onConfirm: (name) => connection.call('rename_window', { windowId, name }),
      })
    const copyAttachCommand = async () => {
      const { argv } = await connection.call('get_attach_command', { windowId })
      await copyText(argv.map(quote).join(' '))
      showNote('Copied. Run it in a terminal on the machine.')
    }
    const close = () =>
      ask({
        title: `Close ${name}?`,
        body: `${isWorking(window) ? 'Claude is still working, and will stop.' : 'This ends Claude.'} The conversation stays in History, where you can resume it.`,
        confirmLabel: 'Close window',
        isDestructive: true,
        onConfirm: () => connection.call('kill_window', { windowId }),
      })

    const attach: MenuItem = desktop
      ? {
          label: 'Open in terminal',
          icon: SquareTerminal,
          onSelect: () => desktop?.openInTerminal(windowId).catch(showError),
        }
      : { label: 'Copy attach command', icon: Copy, onSelect: () => copyAttachCommand().catch(showError) }
    return [
      { label: 'Rename window', icon: Pencil, onSelect: rename },
      ...(window.status === 'stopped' ? [] : [attach]),
      { label: 'Close window', icon: X, isDestructive: true, onSelect: close },
    ]
  }
}
