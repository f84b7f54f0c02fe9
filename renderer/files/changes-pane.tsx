import { Check, FileDiff, GitBranch, RotateCw } from 'lucide-react'
import { useMemo } from 'react'
import { Link } from 'wouter'
import type { Answer, GitChange } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import { Diff } from '../content/diff'
import { rowsOfPatch } from '../content/diff-rows'
import { baseName } from '../support/format'
import { IconButton } from '../ui/button'
import { Callout, Empty } from '../ui/feedback'
import { Loaded } from '../ui/loaded'
import { Stepwise } from '../ui/stepwise'
import { type FilePaneProps, Split } from './split'

const MARKS: Record<GitChange['status'], [letter: string, tone: string]> = {
  added: ['A', 'success'],
  untracked: ['U', 'success'],
  modified: ['M', 'attention'],
  renamed: ['R', 'attention'],
  deleted: ['D', 'danger'],
  conflicted: ['!', 'danger'],
}

function Patch({ path, patch, truncated }: Answer<'git_diff'>) {
  const rows = useMemo(() => rowsOfPatch(patch), [patch])
  if (rows.length === 0) {
    return (
      <Empty icon={FileDiff} title="No lines to show">
        The file is binary or empty, or only its name or mode changed.
      </Empty>
    )
  }
  return (
    <>
      {truncated && (
        <Callout tone="attention">This diff is cut short. Run git diff in the shell for all of it.</Callout>
      )}
      <Diff key={path} rows={rows} path={path} fills />
    </>
  )
}

function ChangeList({ isRepository, changes, path, routeTo }: Answer<'git_status'> & FilePaneProps) {
  if (!isRepository) {
    return (
      <Empty icon={GitBranch} title="Not a git repository">
        Run git init in the shell to see changes here.
      </Empty>
    )
  }
  if (changes.length === 0) {
    return (
      <Empty icon={Check} title="No changes">
        What differs from the last commit shows here.
      </Empty>
    )
  }
  return (
    <div className="folder">
      <Stepwise items={changes}>
        {({ path: changed, status }) => (
          <Link key={changed} href={routeTo(changed)} className="nav-item" aria-current={changed === path || undefined}>
            <span className={`change-mark mono ${MARKS[status][1]}`} role="img" aria-label={status} title={status}>
              {MARKS[status][0]}
            </span>
            <span className="truncate">{baseName(changed)}</span>
            <span className="grow truncate muted small">{changed.slice(0, -baseName(changed).length - 1)}</span>
          </Link>
        )}
      </Stepwise>
    </div>
  )
}

export default function ChangesPane(pane: FilePaneProps) {
  const { cwd, path, revision } = pane
  const status = useQuery('git_status', { cwd }, { revision })
  const diff = useQuery('git_diff', path ? { cwd, path } : undefined, { revision })
  const refresh = () => {
    status.reload()
    diff.reload()
  }
  const list = (
    <>
      <div className="pane-bar top row">
        <GitBranch className="muted" />
        <span className="grow truncate">{status.data?.branch ?? 'Working tree'}</span>
        <IconButton className="compact" icon={RotateCw} label="Refresh" onClick={refresh} />
      </div>
      <Loaded query={status} what="the changes">
        {(answer) => <ChangeList {...answer} {...pane} />}
      </Loaded>
    </>
  )
  return (
    <Split {...pane} list={list}>
      <Loaded query={diff} what="the diff">
        {(answer) => <Patch {...answer} />}
      </Loaded>
    </Split>
  )
}
