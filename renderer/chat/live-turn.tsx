import { Check, CircleAlert, Clock, Paperclip } from 'lucide-react'
import { type ReactNode, useDeferredValue } from 'react'
import type { WindowInfo } from '../../main/protocol'
import { useConnection, useIsReachable, useMachine } from '../connection/context'
import type { Outgoing } from '../connection/outbox'
import { isWorking } from '../connection/state'
import { Markdown } from '../content/markdown'
import { useVisibleStore } from '../support/environment'
import { Button, CopyButton } from '../ui/button'
import { showError } from '../ui/toasts'
import { StatusIcon, statusText } from '../windows/status'

function Pending({ text, files = [], children }: { text: string; files?: Outgoing['files']; children: ReactNode }) {
  return (
    <div className="from-user pending">
      <div className="bubble">
        {text}
        {files.map(({ url, name }) => (
          <div key={url} className="row small">
            <Paperclip /> {name}
          </div>
        ))}
      </div>
      <div className="delivery row wrap muted small" role="status">
        {children}
      </div>
    </div>
  )
}

function Action({ children, onClick }: { children: string; onClick(): void }) {
  return (
    <Button className="compact" variant="ghost" onClick={onClick}>
      {children}
    </Button>
  )
}

function Waiting({ children }: { children: string }) {
  return (
    <span className="row">
      <Clock /> {children}
    </span>
  )
}

function OutgoingMessage({ message, canRetry }: { message: Outgoing; canRetry: boolean }) {
  const { outbox } = useConnection()
  const isReachable = useIsReachable()
  const { id, state, reason, text, files } = message
  const waiting = isReachable
    ? state === 'queued'
      ? (reason ?? 'Queued')
      : 'Sending'
    : 'Queued until the connection is back'
  return (
    <Pending text={text} files={files}>
      {state === 'failed' ? (
        <>
          <span className="row danger">
            <CircleAlert /> Not sent. {reason}
          </span>
          {canRetry ? <Action onClick={() => outbox.retry(message)}>Retry</Action> : <CopyButton text={text} />}
          <Action onClick={() => outbox.remove(id)}>Discard</Action>
        </>
      ) : state === 'accepted' ? (
        <>
          <Check /> Accepted
        </>
      ) : (
        <>
          <Waiting>{waiting}</Waiting>
          <Action onClick={() => outbox.cancel(id).catch(showError)}>Cancel</Action>
        </>
      )}
    </Pending>
  )
}

export function useOutgoing(windowId: string): Outgoing[] {
  const all = useVisibleStore(useConnection().outbox.store, (state) => state.messages)
  return all.filter((message) => message.windowId === windowId)
}

interface PendingProps {
  windowId: string
  canRetry?: boolean
  /** The turn in progress, which follows the message that started it. */
  children?: ReactNode
}

/** Messages for a window that are not in its transcript yet: this page's, and those that others have queued. */
export function PendingMessages({ windowId, canRetry = true, children }: PendingProps) {
  const connection = useConnection()
  const own = useOutgoing(windowId)
  const others = useMachine((state) => state.queued).filter(
    (queued) => queued.windowId === windowId && !own.some(({ id }) => id === queued.deliveryId),
  )
  const draw = (message: Outgoing) => <OutgoingMessage key={message.id} message={message} canRetry={canRetry} />
  return (
    <>
      {own.filter(({ startsTurn }) => startsTurn).map(draw)}
      {children}
      {others.map(({ deliveryId, preview, reason, unread }) => (
        <Pending key={deliveryId} text={preview ?? 'A message'}>
          <Waiting>{unread ? 'Accepted, and not read yet' : (reason ?? 'Queued')}</Waiting>
          {!unread && (
            <Action onClick={() => connection.call('cancel_message', { deliveryId }).catch(showError)}>Cancel</Action>
          )}
        </Pending>
      ))}
      {own.filter(({ startsTurn }) => !startsTurn).map(draw)}
    </>
  )
}

/** What follows the transcript: the reply as it streams, what Claude is doing, and what waits for it. */
export function LiveTurn({ window }: { window: WindowInfo }) {
  const reply = useMachine((state) => state.replies[window.windowId])
  const deferredReply = useDeferredValue(reply)
  return (
    <PendingMessages windowId={window.windowId}>
      {reply && deferredReply && (
        <div className="from-claude">
          <Markdown text={deferredReply} />
        </div>
      )}
      {(isWorking(window) || window.status === 'starting') && (
        <p className="fold-summary row" role="status">
          <StatusIcon status={window.status} /> {statusText(window)}…
        </p>
      )}
    </PendingMessages>
  )
}
