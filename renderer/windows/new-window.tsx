import { useState } from 'react'
import { useLocation } from 'wouter'
import type { PermissionMode } from '../../main/protocol'
import { useConnection } from '../connection/context'
import { FolderPicker } from '../history/folder-picker'
import { PageHeader } from '../shell/page'
import { routes } from '../shell/routes'
import { baseName } from '../support/format'
import { Button } from '../ui/button'
import { Callout } from '../ui/feedback'
import { type Choice, SelectField, SwitchField, TextField } from '../ui/fields'
import { Form } from '../ui/form'
import { useAction } from '../ui/use-action'
import { MODELS, MODES } from './status'

const AS_CONFIGURED: Choice<''> = { value: '', label: 'As in Claude’s settings' }

export default function NewWindow({ cwd: given }: { cwd?: string }) {
  const connection = useConnection()
  const [, navigate] = useLocation()
  const [cwd, setCwd] = useState(given ?? '')
  const [name, setName] = useState('')
  const [model, setModel] = useState('')
  const [mode, setMode] = useState<PermissionMode | ''>('')
  const [worktree, setWorktree] = useState<string>()

  const create = useAction(
    async () => {
      const { windowId } = await connection.call('create_window', {
        cwd: cwd.trim(),
        name: name.trim() || undefined,
        model: model || undefined,
        permissionMode: mode || undefined,
        worktree,
      })
      navigate(routes.window(windowId), { replace: true })
    },
    { inline: true },
  )

  return (
    <>
      <PageHeader title="New window" />
      <div className="page narrow">
        <Form className="stack form" onSubmit={create.run} onChange={create.clearError}>
          <FolderPicker value={cwd} onValue={setCwd} />
          <TextField
            label="Name"
            placeholder={cwd ? baseName(cwd) : 'The folder’s name'}
            value={name}
            onValue={setName}
          />
          <div className="row wrap field-pair">
            <SelectField label="Model" value={model} choices={[AS_CONFIGURED, ...MODELS.slice(1)]} onValue={setModel} />
            <SelectField label="Permission mode" value={mode} choices={[AS_CONFIGURED, ...MODES]} onValue={setMode} />
          </div>
          {mode === 'bypassPermissions' && (
            <Callout tone="attention">Claude will run any command and change any file without asking.</Callout>
          )}
          <SwitchField
            label="Work in a new git worktree"
            hint="A checkout and branch of its own, so that windows do not disturb each other."
            checked={worktree !== undefined}
            onValue={(isOn) => setWorktree(isOn ? '' : undefined)}
          />
          {worktree !== undefined && (
            <TextField
              label="Worktree name"
              placeholder="fix-login"
              required
              value={worktree}
              hint="Letters, digits, dots and dashes."
              maxLength={64}
              pattern="\w[\w.\-]*"
              onValue={(text) => setWorktree(text.trimStart().replace(/[\s/]/g, '-'))}
            />
          )}
          {create.error && <Callout tone="danger">{create.error.message}</Callout>}
          <div className="dialog-actions">
            <Button type="submit" variant="primary" disabled={!cwd.trim()} isBusy={create.isBusy}>
              Start Claude
            </Button>
          </div>
        </Form>
      </div>
    </>
  )
}
