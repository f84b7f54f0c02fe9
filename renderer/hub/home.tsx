import { MonitorSmartphone, Plus, QrCode, WifiOff } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Router } from 'wouter'
import { ConnectionContext } from '../connection/context'
import { NeedsYou } from '../prompts/needs-you'
import { Section } from '../shell/page'
import { BrowserList } from '../sign-in/browser-list'
import { Button } from '../ui/button'
import { Callout, Empty } from '../ui/feedback'
import { Logo } from '../ui/logo'
import { AddDevice } from './add-device'
import { MachineCard } from './machine-card'
import { type Machine, sum, usePromptCounts } from './machines'
import { PhoneSignIn } from './phone-sign-in'
import { PushSwitch } from './push-switch'

function ForEach({
  machines,
  children,
}: {
  machines: Machine[]
  children(machine: Machine, index: number): ReactNode
}) {
  return machines.map((machine, index) => (
    <ConnectionContext key={machine.id} value={machine.connection}>
      <Router base={`/d/${machine.id}`}>{children(machine, index)}</Router>
    </ConnectionContext>
  ))
}

export function Home({ machines, error }: { machines: Machine[]; error?: Error }) {
  const [dialog, setDialog] = useState<'device' | 'phone'>()
  const close = () => setDialog(undefined)
  const counts = usePromptCounts(machines)
  const waiting = sum(counts)
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}Machines · Claude Proxy`
  }, [waiting])

  const addDevice = (
    <Button variant={machines.length === 0 ? 'primary' : undefined} icon={Plus} onClick={() => setDialog('device')}>
      Add device
    </Button>
  )
  const signInPhone = (
    <Button icon={QrCode} onClick={() => setDialog('phone')}>
      Sign in a phone
    </Button>
  )
  return (
    <div className="dashboard hub-home">
      <main className="main">
        <div className="banners">
          {error && (
            <Callout tone="attention" icon={WifiOff}>
              The hub cannot be reached. This is what it last reported.
            </Callout>
          )}
        </div>
        <header className="page-header row">
          <Logo />
          <h1>Claude Proxy</h1>
          <span className="badge">Hub</span>
        </header>
        <div className="page narrow">
          {waiting > 0 && (
            <Section title="Needs you">
              <ForEach machines={machines}>
                {({ name, online }, index) =>
                  online && <NeedsYou machine={name} firstPosition={sum(counts.slice(0, index))} />
                }
              </ForEach>
            </Section>
          )}
          <Section title="Machines" aside={machines.length > 0 && addDevice}>
            <ForEach machines={machines}>{(machine) => <MachineCard machine={machine} />}</ForEach>
            {machines.length === 0 && (
              <div className="card">
                <Empty icon={MonitorSmartphone} title="No machines yet" actions={addDevice}>
                  Add each computer that runs Claude Proxy. It dials out to this hub, so it needs no open port.
                </Empty>
              </div>
            )}
          </Section>
          <Section title="Notifications">
            <div className="card list">
              <PushSwitch />
            </div>
          </Section>
          <Section title="Signed-in browsers" aside={signInPhone}>
            <div className="card list">
              {/* Read again once a phone may have signed in, or the hub is back. */}
              <BrowserList key={`${dialog === 'phone'} ${!error}`} />
            </div>
          </Section>
        </div>
      </main>
      {dialog === 'device' && <AddDevice onClose={close} onNext={() => setDialog('phone')} />}
      {dialog === 'phone' && <PhoneSignIn onClose={close} />}
    </div>
  )
}
