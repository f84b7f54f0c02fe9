import { ChevronDown } from 'lucide-react'
import type { PermissionMode, WindowInfo } from '../../main/protocol'
import { useConnection } from '../connection/context'
import { Button } from '../ui/button'
import { Menu } from '../ui/menu'
import { useAction } from '../ui/use-action'
import { MODELS, MODES, modeOf } from '../windows/status'

/** Claude takes these only when it starts. */
const LAUNCH_MODES: PermissionMode[] = ['dontAsk', 'bypassPermissions']

export function ModePicker({ window: { windowId, statusLine } }: { window: WindowInfo }) {
  const connection = useConnection()
  const change = useAction((permissionMode: PermissionMode) =>
    connection.call('set_permission_mode', { windowId, permissionMode }),
  )
  const current = modeOf(statusLine?.permissionMode)
  const items = MODES.filter((mode) => mode === current || !LAUNCH_MODES.includes(mode.value)).map((mode) => ({
    ...mode,
    isChosen: mode === current,
    onSelect: () => change.run(mode.value),
  }))
  return (
    <Menu items={items} align="start">
      <Button variant="ghost" className="picker" title="Permission mode" data-mode={current?.value}>
        <span className="visually-hidden">Permission mode: </span>
        <span className="truncate">{current?.label ?? 'Mode'}</span> <ChevronDown />
      </Button>
    </Menu>
  )
}

export function ModelPicker({ window, onCommand }: { window: WindowInfo; onCommand(command: string): void }) {
  const current = window.statusLine?.model
  const items = MODELS.map((model) => ({
    ...model,
    isChosen: current?.includes(model.label) ?? false,
    onSelect: () => onCommand(`/model ${model.value}`),
  }))
  return (
    <Menu items={items} align="start">
      <Button variant="ghost" className="picker" title="Model">
        <span className="visually-hidden">Model: </span>
        <span className="truncate">{current?.replace(/ \(.*/, '') ?? 'Model'}</span> <ChevronDown />
      </Button>
    </Menu>
  )
}
