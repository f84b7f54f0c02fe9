import { ChevronDown, ChevronRight, File } from 'lucide-react'
import { type CSSProperties, useState } from 'react'
import { Link } from 'wouter'
import type { TreeEntry } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import { Loaded } from '../ui/loaded'
import { Stepwise } from '../ui/stepwise'
import { FileViewer } from './file-viewer'
import { type FilePaneProps, Split } from './split'

interface BranchProps {
  pane: FilePaneProps
  depth: number
}

function Entry({ entry, pane, depth }: BranchProps & { entry: TreeEntry }) {
  const [isOpen, setOpen] = useState(pane.path?.startsWith(`${entry.path}/`) ?? false)
  const name = <span className="truncate">{entry.name}</span>
  if (entry.type === 'file') {
    return (
      <Link href={pane.routeTo(entry.path)} className="nav-item" aria-current={entry.path === pane.path || undefined}>
        <File /> {name}
      </Link>
    )
  }
  return (
    <>
      <button type="button" className="nav-item" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown /> : <ChevronRight />} {name}
      </button>
      {isOpen && <Folder folder={entry.path} pane={pane} depth={depth + 1} />}
    </>
  )
}

function Folder({ folder, pane, depth }: BranchProps & { folder?: string }) {
  const query = useQuery('list_files', { cwd: pane.cwd, path: folder }, { revision: pane.revision })
  return (
    <div className="folder" style={{ '--depth': depth } as CSSProperties}>
      <Loaded query={query} what="the folder">
        {({ entries }) =>
          entries.length === 0 ? (
            <p className="nav-item muted">This folder is empty</p>
          ) : (
            <Stepwise items={entries}>
              {(entry) => <Entry key={entry.path} entry={entry} pane={pane} depth={depth} />}
            </Stepwise>
          )
        }
      </Loaded>
    </div>
  )
}

export default function FilesPane(pane: FilePaneProps) {
  const { cwd, path, revision } = pane
  const file = useQuery('read_project_file', path ? { cwd, path } : undefined, { revision })
  return (
    <Split {...pane} list={<Folder pane={pane} depth={0} />}>
      <Loaded query={file} what="the file">
        {(answer) => <FileViewer file={answer} />}
      </Loaded>
    </Split>
  )
}
