import { Eye, History, MessageSquare, Play, Square } from 'lucide-react'
import { Link, Redirect, useLocation } from 'wouter'
import type { Run, SessionSummary } from '../../main/protocol'
import { Conversation } from '../chat/conversation'
import { useConnection, useMachine } from '../connection/context'
import { useQuery } from '../connection/use-query'
import PromptCard from '../prompts/prompt-card'
import { PageHeader } from '../shell/page'
import { routes } from '../shell/routes'
import { baseName, withTilde } from '../support/format'
import { ask } from '../ui/ask'
import { Button } from '../ui/button'
import { Callout, Empty } from '../ui/feedback'
import { Failure } from '../ui/loaded'
import { useAction } from '../ui/use-action'
import { StatusIcon } from '../windows/status'
import { SessionMenu, useResume } from './session-actions'

function RunBar({ run: { sessionId, origin, pid, status } }: { run: Run }) {
  const connection = useConnection()
  const [, navigate] = useLocation()
  const abort = useAction(() => connection.call('abort_run', { sessionId }))
  if (origin === 'api') {
    const stop = (
      <Button icon={Square} isBusy={abort.isBusy} onClick={abort.run}>
        Stop
      </Button>
    )
    return (
      <Callout icon={Eye} actions={stop}>
        A script is running this session through the API.
      </Callout>
    )
  }
  const takeOver = () =>
    ask({
      title: 'Take over this session?',
      body: `This ends the other claude${pid ? ` (process ${pid})` : ''} and resumes its conversation in a window here. Anything typed there and not sent is lost.`,
      confirmLabel: 'Take over',
      isDestructive: true,
      onConfirm: async () => {
        const { windowId } = await connection.call('take_over_session', { sessionId, confirm: true })
        navigate(routes.window(windowId))
      },
    })
  const button = (
    <Button disabled={status !== 'idle'} onClick={takeOver}>
      Take over
    </Button>
  )
  return (
    <Callout icon={Eye} actions={button}>
      This session runs in another terminal, so it is read-only here.
      {status !== 'idle' && ' You can take it over once it is idle.'}
    </Callout>
  )
}

function ResumeBar({ session, windowId }: { session?: SessionSummary; windowId?: string }) {
  const resume = useResume()
  const action = windowId ? (
    <Link href={routes.window(windowId)} className="button" data-variant="primary">
      Go to window
    </Link>
  ) : (
    <Button
      variant="primary"
      icon={Play}
      disabled={!session}
      isBusy={resume.isBusy}
      onClick={() => session && resume.run(session)}
    >
      Resume
    </Button>
  )
  return (
    <Callout icon={History} actions={action}>
      {windowId ? 'This session is open in a window.' : 'Resume this session to go on with it in a window.'}
    </Callout>
  )
}

/** A session outside a window: finished, run through the API, or running in another terminal. */
export default function SessionView({ sessionId, messageId }: { sessionId: string; messageId?: string }) {
  const [, navigate] = useLocation()
  const home = useMachine((state) => state.device.home)
  const run = useMachine((state) => state.runs.find((run) => run.sessionId === sessionId))
  const windowId = useMachine((state) => state.windows.find((window) => window.sessionId === sessionId)?.windowId)
  const query = useQuery('get_session', { sessionId }, { revision: run?.status })
  if (windowId && !messageId) return <Redirect to={routes.window(windowId)} replace />

  const session = query.data?.session
  const { title = '', cwd = '' } = session ?? run ?? {}
  const empty = (
    <Empty icon={MessageSquare} title="No messages yet">
      They show here as they are written.
    </Empty>
  )
  return (
    <>
      <PageHeader
        title={title || baseName(cwd) || 'Session'}
        icon={run && <StatusIcon status={run.status} />}
        subtitle={withTilde(cwd, home)}
      >
        {session && (
          <SessionMenu session={session} onRenamed={query.reload} onDeleted={() => navigate(routes.history())} />
        )}
      </PageHeader>
      {query.error && query.error.code !== 'offline' && !run ? (
        <Failure title="Could not open the session" error={query.error} onRetry={query.reload} />
      ) : (
        <Conversation sessionId={sessionId} cwd={cwd} hitId={messageId} empty={empty}>
          {run?.prompt && <PromptCard key={run.prompt.promptId} prompt={run.prompt} cwd={cwd} />}
          {run ? <RunBar run={run} /> : <ResumeBar session={session} windowId={windowId} />}
        </Conversation>
      )}
    </>
  )
}
