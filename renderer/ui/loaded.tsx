import { CircleAlert, RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Query } from '../connection/use-query'
import { Button } from './button'
import { Empty, Loading } from './feedback'

export function Failure({ title, error, onRetry }: { title: string; error: Error; onRetry(): void }) {
  const retry = (
    <Button icon={RotateCw} onClick={onRetry}>
      Try again
    </Button>
  )
  return (
    <Empty icon={CircleAlert} title={title} actions={retry}>
      {error.message}
    </Empty>
  )
}

interface LoadedProps<Data> {
  query: Query<Data>
  /** Completes "Could not load …". */
  what: string
  children(data: Data): ReactNode
}

/** A query's answer, or its loading or error state. */
export function Loaded<Data>({ query, what, children }: LoadedProps<Data>) {
  if (query.error) return <Failure title={`Could not load ${what}`} error={query.error} onRetry={query.reload} />
  return query.data ? children(query.data) : <Loading />
}
