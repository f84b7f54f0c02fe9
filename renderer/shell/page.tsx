import { PanelLeft } from 'lucide-react'
import { type ReactNode, useContext, useEffect } from 'react'
import { useMachine } from '../connection/context'
import { promptCountOf } from '../prompts/needs-you'
import { useIsPhone } from '../support/environment'
import { IconButton } from '../ui/button'
import { HubContext, useSetOverlay } from './shell-context'

export const usePromptCount = (): number => useMachine(promptCountOf)

interface HeaderProps {
  title: string
  icon?: ReactNode
  subtitle?: ReactNode
  /** Buttons. */
  children?: ReactNode
}

export function PageHeader({ title, icon, subtitle, children }: HeaderProps) {
  const setOverlay = useSetOverlay()
  const isPhone = useIsPhone()
  const hub = useContext(HubContext)
  const waiting = usePromptCount() + (hub?.waitingElsewhere ?? 0)
  // On a wider screen, the sidebar names the machine.
  const machine = isPhone && hub?.machine
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${title} · Claude Proxy`
  }, [title, waiting])

  return (
    <header className="page-header row">
      {isPhone && (
        <IconButton
          icon={PanelLeft}
          label="Navigation"
          className={waiting > 0 ? 'has-dot' : ''}
          onClick={() => setOverlay('navigation')}
        />
      )}
      {icon}
      <div className="page-title grow">
        <h1 className="truncate">{title}</h1>
        {(machine || subtitle) && (
          <span className="page-subtitle muted small">
            {machine && <span className="truncate">{machine}</span>}
            {machine && subtitle && ' · '}
            {subtitle && <span className="truncate">{subtitle}</span>}
          </span>
        )}
      </div>
      {children}
    </header>
  )
}

interface SectionProps {
  title: string
  /** Beside the title. */
  aside?: ReactNode
  children: ReactNode
}

export function Section({ title, aside, children }: SectionProps) {
  return (
    <section className="section stack" aria-label={title}>
      <div className="row">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  )
}
