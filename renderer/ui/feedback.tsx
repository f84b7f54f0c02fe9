import { CircleAlert, Loader, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { WithCode } from './with-code'

export const Spinner = () => <Loader className="spinner" />

export function Loading({ children = 'Loading…' }: { children?: ReactNode }) {
  return (
    <div className="loading row muted" role="status">
      <Spinner />
      {children}
    </div>
  )
}

interface EmptyProps {
  icon: LucideIcon
  title: string
  /** What to do next. */
  children?: ReactNode
  actions?: ReactNode
}

export function Empty({ icon: Icon, title, children, actions }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  )
}

interface CalloutProps {
  tone?: 'attention' | 'danger'
  icon?: LucideIcon
  children: ReactNode
  actions?: ReactNode
}

export function Callout({ tone, icon, children, actions }: CalloutProps) {
  const Icon = icon ?? (tone === 'danger' ? CircleAlert : TriangleAlert)
  return (
    <div className="callout" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow">{typeof children === 'string' ? <WithCode text={children} /> : children}</div>
      {actions}
    </div>
  )
}
