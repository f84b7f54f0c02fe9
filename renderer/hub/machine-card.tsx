import { ChevronRight, Ellipsis, Monitor, MonitorOff, Pencil, Plus, Trash2 } from 'lucide-react'
import { Link } from 'wouter'
import { useMachine } from '../connection/context'
import { routes } from '../shell/routes'
import { api } from '../sign-in/session'
import { formatAge, withTilde } from '../support/format'
import { ask } from '../ui/ask'
import { IconButton } from '../ui/button'
import { Menu } from '../ui/menu'
import { StatusIcon, StatusLabel } from '../windows/status'
import { type Machine, refreshMachines } from './machines'

export function describeLink({ online, lastSeenAt }: Machine): string {
  if (online) return 'Online'
  return lastSeenAt === null ? 'Not connected yet' : `Offline · seen ${formatAge(lastSeenAt)}`
}

export const iconOf = ({ online }: Machine) => (online ? Monitor : MonitorOff)

const rename = ({ id, name }: Machine) =>
  ask({
    title: 'Rename machine',
    field: { label: 'Name', initial: name },
    confirmLabel: 'Rename',
    onConfirm: (name) => api('PATCH', `/api/devices/${id}`, { name }),
  })

const remove = ({ id, name }: Machine) =>
  ask({
    title: `Remove ${name}?`,
    body: 'Its token stops working at once, and the hub forgets its chats and the messages that wait for it. Windows and transcripts on the machine stay as they are.',
    confirmLabel: 'Remove',
    isDestructive: true,
    onConfirm: () => api('DELETE', `/api/devices/${id}`).then(refreshMachines),
  })

/** Needs the machine's connection and routes around it. */
export function MachineCard({ machine }: { machine: Machine }) {
  const windows = useMachine((state) => state.windows)
  const home = useMachine((state) => state.device.home)
  const Icon = iconOf(machine)
  const items = [
    { label: 'Rename', icon: Pencil, onSelect: () => rename(machine) },
    { label: 'Remove', icon: Trash2, isDestructive: true, onSelect: () => remove(machine) },
  ]
  return (
    <article className="card list machine" data-machine-online={machine.online} aria-label={machine.name}>
      <header>
        <Link href={routes.overview} className="row grow">
          <Icon />
          <h3 className="truncate">{machine.name}</h3>
          <span className="machine-link small">{describeLink(machine)}</span>
          <ChevronRight className="muted" />
        </Link>
        <Menu items={items}>
          <IconButton icon={Ellipsis} label={`Manage ${machine.name}`} />
        </Menu>
      </header>
      {windows.map((window) => (
        <Link key={window.windowId} href={routes.window(window.windowId)}>
          <StatusIcon status={window.status} />
          <span className="truncate">{window.name}</span>
          <span className="muted small grow truncate">{withTilde(window.cwd, home)}</span>
          {machine.online && <StatusLabel activity={window} />}
        </Link>
      ))}
      {machine.online && (
        <Link href={routes.newWindow()} className="muted">
          <Plus /> New window
        </Link>
      )}
    </article>
  )
}
