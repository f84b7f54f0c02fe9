import './history.css'
import { Folder, FolderPlus, GitBranch, History, MessageSquare, Plus } from 'lucide-react'
import { useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { Project, SessionSummary } from '../../main/protocol'
import { useMachine } from '../connection/context'
import { useQuery } from '../connection/use-query'
import { PageHeader } from '../shell/page'
import { routes } from '../shell/routes'
import { useIsPhone } from '../support/environment'
import { baseName, formatAge, withTilde } from '../support/format'
import { Button, IconButton } from '../ui/button'
import { Empty } from '../ui/feedback'
import { Select } from '../ui/fields'
import { Loaded } from '../ui/loaded'
import { Stepwise } from '../ui/stepwise'
import { StatusIcon } from '../windows/status'
import { LinkFolder } from './link-folder'
import { SessionMenu } from './session-actions'

const PAGE = 100

interface RowProps {
  session: SessionSummary
  namesProject: boolean
  onChanged(): void
}

function SessionRow({ session, namesProject, onChanged }: RowProps) {
  const { id, title, cwd, gitBranch, lastModified } = session
  const status = useMachine((state) => [...state.windows, ...state.runs].find((live) => live.sessionId === id)?.status)
  return (
    <li className="session-row row">
      <Link href={routes.session(id)} className="row grow">
        {status ? <StatusIcon status={status} /> : <MessageSquare className="muted" />}
        <span className="session-title truncate">{title}</span>
        <span className="session-facts row muted small">
          {namesProject && <span className="truncate">{baseName(cwd)}</span>}
          {gitBranch && gitBranch !== 'HEAD' && (
            <span className="row branch">
              <GitBranch /> <span className="truncate">{gitBranch}</span>
            </span>
          )}
          <time dateTime={new Date(lastModified).toISOString()}>{formatAge(lastModified)}</time>
        </span>
      </Link>
      <SessionMenu session={session} onRenamed={onChanged} onDeleted={onChanged} />
    </li>
  )
}

function Sessions({ cwd, onChanged }: { cwd?: string; onChanged(): void }) {
  const [limit, setLimit] = useState(PAGE)
  const query = useQuery('list_sessions', { cwd, limit }, { keepsLast: true })
  const refresh = () => {
    query.reload()
    onChanged()
  }
  const start = (
    <Link href={routes.newWindow(cwd)} className="button">
      Start Claude{cwd && ` in ${baseName(cwd)}`}
    </Link>
  )
  return (
    <div className="sessions">
      <Loaded query={query} what="the sessions">
        {({ sessions }) =>
          sessions.length === 0 ? (
            <Empty icon={History} title="No sessions yet" actions={start}>
              Every conversation with Claude Code on this machine shows here, wherever it was started.
            </Empty>
          ) : (
            <ul aria-label="Sessions">
              {sessions.map((session) => (
                <SessionRow key={session.id} session={session} namesProject={!cwd} onChanged={refresh} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {query.data?.sessions.length === limit && <Button onClick={() => setLimit(limit * 2)}>Show older</Button>}
    </div>
  )
}

function Projects({ projects, cwd }: { projects: Project[]; cwd?: string }) {
  const [, navigate] = useLocation()
  const home = useMachine((state) => state.device.home)
  if (useIsPhone()) {
    const choices = projects.map((project) => ({ value: project.cwd, label: withTilde(project.cwd, home) }))
    return (
      <Select
        aria-label="Project"
        value={cwd ?? ''}
        choices={[{ value: '', label: 'All projects' }, ...choices]}
        onValue={(chosen) => navigate(routes.history(chosen))}
      />
    )
  }
  return (
    <nav className="projects" aria-label="Projects">
      <Link href={routes.history()} className="nav-item" aria-current={!cwd || undefined}>
        <History /> All projects
      </Link>
      <Stepwise items={projects}>
        {(project) => (
          <Link
            key={project.id}
            href={routes.history(project.cwd)}
            className="nav-item"
            title={withTilde(project.cwd, home)}
            aria-current={project.cwd === cwd || undefined}
          >
            <Folder /> <span className="grow truncate">{baseName(project.cwd)}</span>
            <span className="muted small">{project.sessionCount}</span>
          </Link>
        )}
      </Stepwise>
    </nav>
  )
}

export default function HistoryView({ cwd }: { cwd?: string }) {
  const [, navigate] = useLocation()
  const home = useMachine((state) => state.device.home)
  const isPhone = useIsPhone()
  const projects = useQuery('list_projects', {})
  const [isLinking, setLinking] = useState(false)
  const onLinked = (linked: string) => {
    projects.reload()
    navigate(routes.history(linked))
  }
  return (
    <>
      <PageHeader title="History" subtitle={cwd && withTilde(cwd, home)}>
        {isPhone ? (
          <IconButton icon={FolderPlus} label="Link a folder" onClick={() => setLinking(true)} />
        ) : (
          <Button icon={FolderPlus} onClick={() => setLinking(true)}>
            Link a folder
          </Button>
        )}
        <Link href={routes.newWindow(cwd)} className="button" data-variant="primary">
          <Plus /> New window
        </Link>
      </PageHeader>
      <div className="history">
        <Projects projects={projects.data?.projects ?? []} cwd={cwd} />
        <Sessions key={cwd} cwd={cwd} onChanged={projects.reload} />
      </div>
      {isLinking && <LinkFolder onLinked={onLinked} onClose={() => setLinking(false)} />}
    </>
  )
}
