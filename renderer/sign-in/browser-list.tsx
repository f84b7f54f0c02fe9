import { Globe } from 'lucide-react'
import { useCallback, useEffect, useState } from 'react'
import { formatAge } from '../support/format'
import { Button } from '../ui/button'
import { showError } from '../ui/toasts'
import { api } from './session'

interface Browser {
  id: string
  name: string
  lastSeenAt: number | string
  current: boolean
}

/** The browsers that are signed in to this page's server, as rows for a `.list`. */
export function BrowserList() {
  const [browsers, setBrowsers] = useState<Browser[]>([])
  const refresh = useCallback(() => api<Browser[]>('GET', '/api/browsers').then(setBrowsers, () => {}), [])
  useEffect(() => void refresh(), [refresh])

  return browsers.map(({ id, name, lastSeenAt, current }) => (
    <div key={id}>
      <Globe className="muted" />
      <div className="grow">
        <div className="truncate">{name}</div>
        <div className="muted small">{current ? 'This browser' : `Last seen ${formatAge(+new Date(lastSeenAt))}`}</div>
      </div>
      <Button onClick={() => api('DELETE', `/api/browsers/${id}`).then(refresh, showError)}>Sign out</Button>
    </div>
  ))
}
