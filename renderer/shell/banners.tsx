import { WifiOff, X } from 'lucide-react'
import { useConnection, useMachine } from '../connection/context'
import { plural } from '../support/format'
import { IconButton } from '../ui/button'
import { Callout } from '../ui/feedback'
import { showError } from '../ui/toasts'
import { usePromptCount } from './page'

export function Banners() {
  const connection = useConnection()
  const isReconnecting = useMachine((state) => state.phase === 'reconnecting')
  const notices = useMachine((state) => state.notices)
  const waiting = usePromptCount()
  const dismiss = (noticeId: string) => connection.call('dismiss_notice', { noticeId }).catch(showError)
  return (
    <>
      <p className="visually-hidden" aria-live="polite">
        {waiting > 0 && `${plural(waiting, 'prompt')} waiting`}
      </p>
      {isReconnecting && (
        <Callout tone="attention" icon={WifiOff}>
          Reconnecting… Messages that you send are kept until then. If this lasts, check that Claude Proxy is running.
        </Callout>
      )}
      {notices.map(({ id, message }) => (
        <Callout
          key={id}
          tone="attention"
          actions={<IconButton className="compact" icon={X} label="Dismiss" onClick={() => dismiss(id)} />}
        >
          {message}
        </Callout>
      ))}
    </>
  )
}
