import { WifiOff, X } from 'lucide-react'
import { useConnection, useMachine } from '../connection/context'
import { IconButton } from '../ui/button'
import { Callout } from '../ui/feedback'
import { showError } from '../ui/toasts'

export function Banners() {
  const connection = useConnection()
  const isReconnecting = useMachine((state) => state.phase === 'reconnecting')
  const notices = useMachine((state) => state.notices)
  const dismiss = (noticeId: string) => connection.call('dismiss_notice', { noticeId }).catch(showError)
  return (
    <>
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
