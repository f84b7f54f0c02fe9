import { Component, type ReactNode } from 'react'
import { Failure } from './loaded'

/** The usual cause is an upgrade, after which the old page's scripts are gone. */
export class ErrorBoundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {}

  static getDerivedStateFromError = (error: Error) => ({ error })

  override render() {
    const { error } = this.state
    if (!error) return this.props.children
    return (
      this.props.fallback ?? (
        <Failure title="This view could not be shown" error={error} onRetry={() => location.reload()} />
      )
    )
  }
}
