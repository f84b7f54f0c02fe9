import './chat.css'
import { lazy, type ReactNode, Suspense, useEffect, useMemo, useState } from 'react'
import { useConnection, useMachine } from '../connection/context'
import { OpenFileContext } from '../content/file-link'
import { useVisibleStore } from '../support/environment'
import { Button } from '../ui/button'
import { Callout, Loading } from '../ui/feedback'
import { Failure } from '../ui/loaded'
import { ChatContext } from './chat-context'
import { MessageList } from './message-list'
import { toRows } from './rows'
import { Transcript } from './transcript'

const FileDialog = lazy(() => import('../files/file-dialog'))

interface ConversationProps {
  sessionId: string
  cwd: string
  /** Given, live messages come with the window's events. Otherwise the session is followed. */
  windowId?: string
  /** A message to open at and mark. */
  hitId?: string
  /** Shown while there are no messages. */
  empty: ReactNode
  /** After the last message. */
  footer?: ReactNode
  /** Below the messages, always in view. */
  children: ReactNode
}

function Messages({ sessionId, cwd, windowId, hitId, empty, footer }: Omit<ConversationProps, 'children'>) {
  const connection = useConnection()
  const epoch = useMachine((state) => state.epoch)
  const isOnline = useMachine((state) => state.isMachineOnline)
  const [transcript] = useState(() => new Transcript(connection, sessionId, hitId))
  const [unfolded] = useState(() => new Set(hitId ? [`${hitId}:0`] : []))
  const chat = useMemo(() => ({ sessionId, cwd, unfolded }), [sessionId, cwd, unfolded])
  const { messages, after, rowsAbove, generation, failure } = useVisibleStore(transcript.store, (state) => state)
  const rows = useMemo(() => toRows(messages ?? []), [messages])

  useEffect(() => transcript.listen(), [transcript])
  // biome-ignore lint/correctness/useExhaustiveDependencies: each epoch may have missed messages
  useEffect(() => {
    if (windowId) return transcript.refresh()
    // Following starts first, so that no message falls between the page and the stream.
    const refresh = () => transcript.refresh()
    connection.call('follow_session', { sessionId }).then(refresh, refresh)
    return () => void connection.post({ type: 'unfollow_session', sessionId })
  }, [connection, transcript, sessionId, windowId, epoch])
  // What a machine that fell silent left unanswered, the hub now answers from its copy.
  useEffect(() => {
    if (!isOnline) transcript.loadIfMissing()
  }, [transcript, isOnline])

  if (rows.length === 0) {
    const loading = failure ? (
      <Failure title="Could not load the conversation" error={failure.error} onRetry={failure.retry} />
    ) : (
      <Loading />
    )
    return (
      <div className="chat-blank">
        {messages ? empty : loading}
        <div className="chat-column chat-end">{footer}</div>
      </div>
    )
  }
  return (
    <ChatContext value={chat}>
      {failure && (
        <Callout tone="danger" actions={<Button onClick={failure.retry}>Try again</Button>}>
          Some messages could not be loaded. {failure.error.message}
        </Callout>
      )}
      <MessageList
        key={generation}
        transcript={transcript}
        rows={rows}
        rowsAbove={rowsAbove}
        hasLater={after !== undefined}
        hitId={hitId}
        footer={footer}
      />
    </ChatContext>
  )
}

export function Conversation({ children, ...props }: ConversationProps) {
  const [reference, setReference] = useState<string>()
  return (
    <OpenFileContext value={setReference}>
      <div className="conversation">
        <Messages key={`${props.sessionId}/${props.hitId}`} {...props} />
        <div className="chat-column chat-dock">{children}</div>
      </div>
      <Suspense>
        {reference && (
          <FileDialog
            reference={reference}
            cwd={props.cwd}
            windowId={props.windowId}
            onClose={() => setReference(undefined)}
          />
        )}
      </Suspense>
    </OpenFileContext>
  )
}
