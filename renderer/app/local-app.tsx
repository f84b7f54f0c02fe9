import { useEffect, useState } from 'react'
import type { DesktopBridge } from '../../main/protocol/desktop'
import { Connection } from '../connection/connection'
import { ipcTransport } from '../connection/ipc-transport'
import { socketTransport } from '../connection/socket-transport'
import type { Transport } from '../connection/transport'
import { Dashboard } from '../shell/dashboard'
import { checkSignIn, useSession } from '../sign-in/session'

function LocalDashboard({ makeTransport }: { makeTransport(): Transport }) {
  const [connection] = useState(() => new Connection(makeTransport()))
  useEffect(() => connection.start(), [connection])
  return <Dashboard connection={connection} />
}

export function DesktopApp({ bridge }: { bridge: DesktopBridge }) {
  useEffect(() => bridge.onNavigate((route) => location.assign(route)), [bridge])
  return <LocalDashboard makeTransport={() => ipcTransport(bridge)} />
}

export function BrowserApp() {
  const { secret } = useSession()
  const makeTransport = () => socketTransport({ path: '/api/ws', secret, onDrop: checkSignIn })
  return <LocalDashboard key={secret} makeTransport={makeTransport} />
}
