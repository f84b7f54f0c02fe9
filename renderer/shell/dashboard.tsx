import './shell.css'
import { type ReactNode, useEffect, useState } from 'react'
import type { Connection } from '../connection/connection'
import { ConnectionContext, useMachine } from '../connection/context'
import { useIsPhone } from '../support/environment'
import { Modal } from '../ui/dialog'
import { Loading } from '../ui/feedback'
import { Banners } from './banners'
import { PageHeader } from './page'
import { type Overlay, OverlayContext } from './shell-context'
import { Sidebar } from './sidebar'
import { usePalette } from './use-palette'
import { Views } from './views'

interface DashboardProps {
  /** Started by the caller, who also stops it. */
  connection: Connection
  /** Takes the place of the product's name. */
  sidebarTop?: ReactNode
  /** A Callout above every view. */
  banner?: ReactNode
}

function Layout({ sidebarTop, banner }: DashboardProps) {
  const isPhone = useIsPhone()
  const isSynced = useMachine((state) => state.epoch > 0)
  const [overlay, setOverlay] = useState<Overlay>()
  const close = () => setOverlay(undefined)
  // A phone's Back gesture must not leave a layer over another page.
  useEffect(() => {
    const closeOverlay = () => setOverlay(undefined)
    addEventListener('popstate', closeOverlay)
    return () => removeEventListener('popstate', closeOverlay)
  }, [])
  const Palette = usePalette(overlay === 'palette', () => setOverlay(overlay === 'palette' ? undefined : 'palette'))

  const waiting = (
    <>
      <PageHeader title="Connecting" />
      <Loading>Connecting…</Loading>
    </>
  )
  return (
    <OverlayContext value={setOverlay}>
      <div className="dashboard">
        {!isPhone && <Sidebar top={sidebarTop} />}
        <main className="main">
          <div className="banners">
            {banner}
            <Banners />
          </div>
          {isSynced ? <Views /> : waiting}
        </main>
      </div>
      {isPhone && overlay === 'navigation' && (
        <Modal title="Navigation" className="drawer" onClose={close}>
          <Sidebar top={sidebarTop} />
        </Modal>
      )}
      {Palette && <Palette onClose={close} />}
    </OverlayContext>
  )
}

/** One machine. Its routes are relative, so it can be mounted under a nested Route. */
export function Dashboard(props: DashboardProps) {
  return (
    <ConnectionContext value={props.connection}>
      <Layout key={props.connection.scope} {...props} />
    </ConnectionContext>
  )
}
