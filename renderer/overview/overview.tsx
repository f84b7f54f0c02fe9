import './overview.css'
import { Plus } from 'lucide-react'
import { lazy, Suspense } from 'react'
import { Link } from 'wouter'
import type { Run } from '../../main/protocol'
import { useMachine } from '../connection/context'
import { NeedsYou } from '../prompts/needs-you'
import { PageHeader, Section, usePromptCount } from '../shell/page'
import { routes } from '../shell/routes'
import { Usage } from '../shell/usage'
import { useIsPhone } from '../support/environment'
import { baseName, withTilde } from '../support/format'
import { StatusIcon, StatusLabel } from '../windows/status'
import { WindowCard } from './window-card'

const Welcome = lazy(() => import('./welcome'))

function RunRow({ run }: { run: Run }) {
  const home = useMachine((state) => state.device.home)
  return (
    <Link href={routes.session(run.sessionId)}>
      <StatusIcon status={run.status} />
      <div className="grow">
        <div className="truncate">{run.title || baseName(run.cwd)}</div>
        <div className="truncate muted small">
          {run.origin === 'api' ? 'API run' : 'Started elsewhere'} · {withTilde(run.cwd, home)}
        </div>
      </div>
      <StatusLabel activity={run} />
    </Link>
  )
}

export function Overview() {
  const windows = useMachine((state) => state.windows)
  const runs = useMachine((state) => state.runs)
  const waiting = usePromptCount()
  const isPhone = useIsPhone()
  return (
    <>
      <PageHeader title="Overview">
        <Link href={routes.newWindow()} className="button" data-variant="primary">
          <Plus /> New window
        </Link>
      </PageHeader>
      <div className="page">
        {waiting > 0 && (
          <Section title="Needs you" aside={<span className="muted">{waiting}</span>}>
            <div className="prompt-grid">
              <NeedsYou />
            </div>
          </Section>
        )}
        {windows.length > 0 && (
          <Section title="Windows" aside={<span className="muted">{windows.length}</span>}>
            <div className="window-grid">
              {windows.map((window) => (
                <WindowCard key={window.windowId} window={window} />
              ))}
            </div>
          </Section>
        )}
        {runs.length > 0 && (
          <Section title="Other sessions" aside={<span className="muted">{runs.length}</span>}>
            <div className="card list">
              {runs.map((run) => (
                <RunRow key={run.sessionId} run={run} />
              ))}
            </div>
          </Section>
        )}
        <Suspense>{windows.length === 0 && <Welcome />}</Suspense>
        {isPhone && <Usage />}
      </div>
    </>
  )
}
