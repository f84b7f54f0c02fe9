import { useState } from 'react'
import { useConnection } from '../connection/context'
import { Button } from '../ui/button'
import { Dialog } from '../ui/dialog'
import { Callout } from '../ui/feedback'
import { Form } from '../ui/form'
import { useAction } from '../ui/use-action'
import { FolderPicker } from './folder-picker'

export function LinkFolder({ onLinked, onClose }: { onLinked(cwd: string): void; onClose(): void }) {
  const connection = useConnection()
  const [cwd, setCwd] = useState('')
  const link = useAction(
    async () => {
      onLinked((await connection.call('link_project', { cwd: cwd.trim() })).project.cwd)
      onClose()
    },
    { inline: true },
  )
  return (
    <Dialog title="Link a folder" onClose={onClose}>
      <Form className="stack" onSubmit={link.run}>
        <FolderPicker
          value={cwd}
          onValue={(path) => {
            setCwd(path)
            link.clearError()
          }}
        />
        {link.error && <Callout tone="danger">{link.error.message}</Callout>}
        <div className="dialog-actions">
          <Button type="submit" variant="primary" disabled={!cwd.trim()} isBusy={link.isBusy}>
            Link folder
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}
