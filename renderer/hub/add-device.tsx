import { CircleCheck, QrCode } from 'lucide-react'
import { useState } from 'react'
import { api } from '../sign-in/session'
import { Button, CopyButton } from '../ui/button'
import { Dialog } from '../ui/dialog'
import { Callout, Spinner } from '../ui/feedback'
import { TextField } from '../ui/fields'
import { useAction } from '../ui/use-action'
import { refreshMachines, useMachines } from './machines'
import { SecretAddress } from './secret-address'

interface Added {
  id: string
  name: string
  connectionString: string
}

interface Props {
  onClose(): void
  /** On to signing a phone in. */
  onNext(): void
}

function NameForm({ onAdded, onClose }: { onAdded(added: Added): void; onClose(): void }) {
  const [name, setName] = useState('')
  const add = useAction(() => api<Added>('POST', '/api/devices', { name }).then(onAdded).then(refreshMachines), {
    inline: true,
  })
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        void add.run()
      }}
    >
      <TextField label="Name" placeholder="Work laptop" value={name} onValue={setName} maxLength={100} autoFocus />
      {add.error && <Callout tone="danger">{add.error.message}</Callout>}
      <div className="dialog-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" isBusy={add.isBusy} disabled={!name.trim()}>
          Add
        </Button>
      </div>
    </form>
  )
}

function Instructions({ id, name, connectionString, onClose, onNext }: Added & Props) {
  const isOnline = useMachines(({ machines }) => machines?.some((machine) => machine.id === id && machine.online))
  const command = `claude-proxy connect '${connectionString}'`
  return (
    <>
      <SecretAddress
        label="Connection string"
        url={connectionString}
        hint={`Paste it into Settings in the app on ${name}. It is shown only this once.`}
      />
      <TextField
        label="Or, in a terminal there"
        value={command}
        readOnly
        action={<CopyButton text={command} label="Copy the command" />}
      />
      <div className="row pairing" role="status" data-online={isOnline}>
        {isOnline ? <CircleCheck /> : <Spinner />}
        {isOnline ? `${name} is connected.` : `Waiting for ${name}…`}
      </div>
      <div className="dialog-actions">
        <Button icon={QrCode} onClick={onNext}>
          Sign in a phone
        </Button>
        <Button variant={isOnline ? 'primary' : undefined} onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  )
}

export function AddDevice(props: Props) {
  const [added, setAdded] = useState<Added>()
  return (
    <Dialog title={added ? `Connect ${added.name}` : 'Add device'} onClose={props.onClose}>
      {added ? <Instructions {...added} {...props} /> : <NameForm onAdded={setAdded} onClose={props.onClose} />}
    </Dialog>
  )
}
