import { History, LayoutGrid, Moon, PanelRight, Plus, Settings, Square, Sun } from 'lucide-react'
import { useLocation, useRoute } from 'wouter'
import type { WindowInfo } from '../../main/protocol'
import { useConnection, useMachine } from '../connection/context'
import { isWorking } from '../connection/state'
import { PANES, routes } from '../shell/routes'
import type { MenuItem } from '../ui/menu'
import { setTheme } from '../ui/theme'
import { showError } from '../ui/toasts'
import { useWindowActions } from '../windows/use-window-actions'

/** What can be done from anywhere, and to the window that is on screen. */
export function useActions(): MenuItem[] {
  const connection = useConnection()
  const [, navigate] = useLocation()
  const shownId = useRoute('/w/:windowId/*?')[1]?.windowId
  const shown = useMachine((state) => state.windows.find(({ windowId }) => windowId === shownId))
  const menuOf = useWindowActions()
  const goTo = (route: string) => () => navigate(route)

  function actionsOf(window: WindowInfo): MenuItem[] {
    const { windowId } = window
    const stop = () => connection.call('interrupt', { windowId }).catch(showError)
    return [
      ...(isWorking(window) ? [{ label: 'Stop Claude', icon: Square, onSelect: stop }] : []),
      ...PANES.map((pane) => ({
        label: `Show ${pane}`,
        icon: PanelRight,
        onSelect: goTo(routes.window(windowId, pane)),
      })),
      ...menuOf(window),
    ].map((action) => ({ ...action, hint: window.name }))
  }

  const isDark = document.documentElement.dataset.theme === 'dark'
  return [
    { label: 'New window', icon: Plus, onSelect: goTo(routes.newWindow()) },
    ...(shown ? actionsOf(shown) : []),
    { label: 'Go to overview', icon: LayoutGrid, onSelect: goTo(routes.overview) },
    { label: 'Go to history', icon: History, onSelect: goTo(routes.history()) },
    { label: 'Go to settings', icon: Settings, onSelect: goTo(routes.settings) },
    isDark
      ? { label: 'Switch to the light theme', icon: Sun, onSelect: () => setTheme('light') }
      : { label: 'Switch to the dark theme', icon: Moon, onSelect: () => setTheme('dark') },
  ]
}
