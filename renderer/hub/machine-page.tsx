import { ChevronsUpDown, CloudOff, LayoutList } from 'lucide-react'
import { useEffect } from 'react'
import { useLocation, useRoute } from 'wouter'
import { useStore } from 'zustand'
import type { Presence } from '../../main/protocol/hub'
import { Dashboard } from '../shell/dashboard'
import { readSegment } from '../shell/routes'
import { HubContext, useSetOverlay } from '../shell/shell-context'
import { usePageVisible } from '../support/environment'
import { Callout } from '../ui/feedback'
import { Menu } from '../ui/menu'
import { describeLink, iconOf } from './machine-card'
import { type Machine, sum, usePromptCounts } from './machines'

interface Props {
  machine: Machine
  machines: Machine[]
}

/** Tells the hub which chat is on screen, so that it sends no push about it. */
function usePresence({ connection }: Machine): void {
  const params = useRoute<{ 0: string }>(/^\/[ws]\/([^/]+)/)[1]
  const watching = (usePageVisible() && readSegment(params?.[0])) || null
  const epoch = useStore(connection.store, (state) => state.epoch)
  useEffect(() => {
    const tell = (watching: string | null) =>
      void connection.post({ type: 'presence', watching } satisfies Presence as never)
    if (epoch > 0) tell(watching)
    return () => tell(null)
  }, [connection, watching, epoch])
}

function Switcher({ machine, machines, counts, elsewhere }: Props & { counts: number[]; elsewhere: number }) {
  const [, navigate] = useLocation()
  const setOverlay = useSetOverlay()
  const Icon = iconOf(machine)
  const go = (path: string) => () => {
    setOverlay()
    navigate(path)
  }
  const items = machines.map((other, index) => ({
    label: other.name,
    hint: counts[index] ? `${counts[index]} waiting for you` : describeLink(other),
    icon: iconOf(other),
    isChosen: other === machine,
    onSelect: go(`~/d/${other.id}`),
  }))
  return (
    <Menu align="start" items={[{ label: 'All machines', icon: LayoutList, onSelect: go('~/') }, ...items]}>
      <button type="button" className="nav-item switcher grow" aria-label={`Switch machine: ${machine.name}`}>
        <Icon />
        <span className="grow truncate">{machine.name}</span>
        {elsewhere > 0 && (
          <span className="badge" data-tone="attention">
            {elsewhere} elsewhere
          </span>
        )}
        <ChevronsUpDown />
      </button>
    </Menu>
  )
}

export function MachinePage({ machine, machines }: Props) {
  usePresence(machine)
  const counts = usePromptCounts(machines)
  const elsewhere = sum(counts.filter((_, index) => machines[index] !== machine))
  // Without the hub, nothing is known about the machine.
  const isReconnecting = useStore(machine.connection.store, (state) => state.phase === 'reconnecting')
  const banner = !machine.online && !isReconnecting && (
    <Callout tone="attention" icon={CloudOff}>
      {machine.lastSeenAt === null
        ? `${machine.name} has not connected yet. Give it its connection string.`
        : `${machine.name} is offline. You see its last known state, and messages wait for it for up to 24 hours.`}
    </Callout>
  )
  return (
    <div className="machine-page" data-machine-online={machine.online}>
      <HubContext value={{ machine: machine.name, waitingElsewhere: elsewhere }}>
        <Dashboard
          connection={machine.connection}
          sidebarTop={<Switcher machine={machine} machines={machines} counts={counts} elsewhere={elsewhere} />}
          banner={banner}
        />
      </HubContext>
    </div>
  )
}
