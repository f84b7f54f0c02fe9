import { useQuery } from '../connection/use-query'
import { parseReference } from '../content/file-reference'
import { relativeTo } from '../support/format'
import { Dialog } from '../ui/dialog'
import { Loaded } from '../ui/loaded'
import { FileViewer } from './file-viewer'

interface FileDialogProps {
  reference: string
  cwd: string
  windowId?: string
  onClose(): void
}

/** A file that Claude has named. */
export default function FileDialog({ reference, cwd, windowId, onClose }: FileDialogProps) {
  const { path, line } = parseReference(reference)
  const ofWindow = useQuery('read_file', windowId ? { windowId, path } : undefined)
  const ofProject = useQuery('read_project_file', windowId ? undefined : { cwd, path })
  return (
    <Dialog title={relativeTo(path, cwd)} className="wide file-dialog" onClose={onClose}>
      <Loaded query={windowId ? ofWindow : ofProject} what="the file">
        {(file) => <FileViewer file={file} line={line} />}
      </Loaded>
    </Dialog>
  )
}
