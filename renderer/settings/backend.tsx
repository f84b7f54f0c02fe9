import { useEffect, useState } from 'react'
import type { Check } from '../../main/protocol'
import { useConnection, useMachine } from '../connection/context'
import { LinkStatus } from '../shell/link-status'
import { Section } from '../shell/page'
import { desktop } from '../support/desktop'
import { Button } from '../ui/button'
import { Callout } from '../ui/feedback'
import { TextField } from '../ui/fields'
import { Form } from '../ui/form'
import { showNote } from '../ui/toasts'
import { useAction } from '../ui/use-action'
import { CheckRows } from './doctor'
import { FlagSetting } from './setting-rows'
import { pinnedProps, type SettingsProps, useUpdateSettings } from './use-settings'

const TOKEN_PLACES = { keychain: 'Kept in the system’s keychain.', file: 'Kept in a file that only you can read.' }

/** Through a hub, one stray tap on the form would cut the only way to the machine. */
export function HubLink() {
  return (
    <Section title="Backend">
      <p className="muted">
        You reach this machine through its link to this hub. To change or end that link, use the app there, or{' '}
        <code>claude-proxy connect</code> and <code>disconnect</code>.
      </p>
    </Section>
  )
}

export function BackendSettings({ settings }: SettingsProps) {
  const connection = useConnection()
  const update = useUpdateSettings()
  const link = useMachine((state) => state.link)
  const [edits, setEdits] = useState<{ serverUrl?: string; proxyToken?: string }>({})
  const [checks, setChecks] = useState<Check[]>([])
  const [tokenPlace, setTokenPlace] = useState<string>()
  useEffect(() => void desktop?.getTokenStorage().then((storage) => setTokenPlace(TOKEN_PLACES[storage])), [])

  const edit = (fields: typeof edits) => {
    setEdits({ ...edits, ...fields })
    setChecks([])
  }
  const test = useAction(async () => setChecks((await connection.call('test_connection', edits)).checks))
  const save = useAction(
    async (fields: typeof edits) => {
      await update(fields)
      setEdits({})
      showNote('Saved.')
    },
    { inline: true },
  )
  const serverUrl = edits.serverUrl ?? settings.serverUrl
  const isEdited = Object.values(edits).some((value) => value !== undefined)

  return (
    <Section
      title="Backend"
      aside={
        <span className="push" role="status">
          <LinkStatus />
        </span>
      }
    >
      {link.reason && (link.state === 'offline' || link.state === 'refused') && (
        <Callout tone="attention">{link.reason}</Callout>
      )}
      <div className="card list settings">
        <Form className="stack" onSubmit={() => save.run(edits)}>
          <TextField
            label="Server address"
            hint="A hub or chat backend that this machine dials, so that you can reach it from anywhere. A hub’s connection string sets the token too."
            placeholder="wss://hub.example.com/api/gateway"
            value={serverUrl}
            onValue={(serverUrl) => edit({ serverUrl })}
            {...pinnedProps(settings, 'serverUrl')}
          />
          <TextField
            label="Device token"
            hint={tokenPlace}
            type="password"
            placeholder={settings.hasProxyToken ? 'Saved. Type here to replace it.' : ''}
            value={edits.proxyToken ?? ''}
            onValue={(text) => edit({ proxyToken: text || undefined })}
            action={
              settings.hasProxyToken &&
              !settings.pinned.proxyToken && <Button onClick={() => save.run({ proxyToken: '' })}>Remove</Button>
            }
            {...pinnedProps(settings, 'proxyToken')}
          />
          {save.error && <Callout tone="danger">{save.error.message}</Callout>}
          <div className="row">
            <Button type="submit" variant="primary" disabled={!isEdited} isBusy={save.isBusy}>
              Save
            </Button>
            <Button disabled={!serverUrl.trim()} isBusy={test.isBusy} onClick={test.run}>
              Test connection
            </Button>
          </div>
        </Form>
        <CheckRows checks={checks} />
        <FlagSetting
          settings={settings}
          name="connect"
          label="Connect"
          hint="While this is off, the backend cannot reach this machine."
        />
        <FlagSetting
          settings={settings}
          name="allowInsecureBackend"
          label="Allow an unencrypted backend"
          hint="Plain ws:// to another host exposes the token and your conversations to the network."
        />
      </div>
    </Section>
  )
}
