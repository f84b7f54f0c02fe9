import { History, LayoutGrid, Plus, Search, Settings } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import { useMachine } from '../connection/context'
import { MODIFIER_KEY } from '../support/environment'
import { baseName } from '../support/format'
import { Logo } from '../ui/logo'
import { StatusIcon } from '../windows/status'
import { LinkStatus } from './link-status'
import { usePromptCount } from './page'
import { routes } from './routes'
import { useSetOverlay } from './shell-context'
import { Usage } from './usage'

function NavLink({ href, children }: { href: string; children: ReactNode }) {
  const [location] = useLocation()
  const setOverlay = useSetOverlay()
  const isCurrent = location === href || location.startsWith(`${href}/`)
  return (
    <Link href={href} className="nav-item" aria-current={isCurrent ? 'page' : undefined} onClick={() => setOverlay()}>
      {children}
    </Link>
  )
}

export function Sidebar({ top }: { top?: ReactNode }) {
  const setOverlay = useSetOverlay()
  const windows = useMachine((state) => state.windows)
  const runs = useMachine((state) => state.runs)
  const waiting = usePromptCount()
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-top row">
        {top ?? (
          <span className="brand row">
            <Logo /> Claude Proxy
          </span>
        )}
      </div>
      <button type="button" className="nav-item" onClick={() => setOverlay('palette')}>
        <Search /> <span className="grow">Search</span> <kbd>{MODIFIER_KEY}K</kbd>
      </button>
      <NavLink href={routes.overview}>
        <LayoutGrid /> <span className="grow">Overview</span>
        {waiting > 0 && (
          <span className="badge" data-tone="attention">
            {waiting} <span className="visually-hidden">waiting for you</span>
          </span>
        )}
      </NavLink>
      <NavLink href={routes.history()}>
        <History /> History
      </NavLink>

      <div className="sidebar-list">
        <h2>Windows</h2>
        {windows.map(({ windowId, name, cwd, status }) => (
          <NavLink key={windowId} href={routes.window(windowId)}>
            <StatusIcon status={status} /> <span className="truncate nav-name">{name}</span>
            {name !== baseName(cwd) && <span className="muted small truncate nav-aside">{baseName(cwd)}</span>}
          </NavLink>
        ))}
        <NavLink href={routes.newWindow()}>
          <Plus /> <span className="muted">New window</span>
        </NavLink>
        {runs.length > 0 && <h2>Other sessions</h2>}
        {runs.map(({ sessionId, title, cwd, status, origin }) => (
          <NavLink key={sessionId} href={routes.session(sessionId)}>
            <StatusIcon status={status} /> <span className="grow truncate">{title || baseName(cwd)}</span>
            {origin === 'api' && <span className="badge">API</span>}
          </NavLink>
        ))}
      </div>

      <Usage />
      <NavLink href={routes.settings}>
        <Settings /> <span className="grow">Settings</span> <LinkStatus />
      </NavLink>
    </nav>
  )
}
