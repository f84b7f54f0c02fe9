import { Eye, EyeOff } from 'lucide-react'
import { useState } from 'react'
import { useConnection } from '../connection/context'
import { useQuery } from '../connection/use-query'
import { Section } from '../shell/page'
import { BrowserList } from '../sign-in/browser-list'
import { useSession } from '../sign-in/session'
import { Button, CopyButton, IconButton } from '../ui/button'
import { Loaded } from '../ui/loaded'
import { useAction } from '../ui/use-action'
import { TextSetting } from './setting-rows'
import type { SettingsProps } from './use-settings'

function Value({ label, value, isSecret }: { label: string; value: string; isSecret?: boolean }) {
  const [isShown, setShown] = useState(!isSecret)
  return (
    <div className="row">
      <span>{label}</span>
      <span className="grow truncate mono muted setting-value">{isShown ? value : '•'.repeat(20)}</span>
      {isSecret && (
        <IconButton
          className="compact"
          icon={isShown ? EyeOff : Eye}
          label={isShown ? 'Hide the token' : 'Show the token'}
          onClick={() => setShown(!isShown)}
        />
      )}
      <CopyButton text={value} label={`Copy the ${label.toLowerCase()}`} />
    </div>
  )
}

export function LocalApiSettings({ settings }: SettingsProps) {
  const connection = useConnection()
  const access = useQuery('get_api_access', {})
  const { secret } = useSession()
  const [signInLink, setSignInLink] = useState<string>()
  const createLink = useAction(async () => setSignInLink((await connection.call('create_sign_in_link', {})).url))
  // Through a hub, the machine keeps these to itself.
  if (access.error?.code === 'forbidden') return null

  return (
    <>
      <Section title="Local API">
        <div className="card list settings">
          <Loaded query={access} what="the API’s address">
            {({ url, token }) => (
              <>
                <Value label="Address" value={url} />
                {token && <Value label="Token" value={token} isSecret />}
                <div className="row">
                  <div className="grow">
                    Sign in a browser
                    <p className="muted small">The link works once, within ten minutes.</p>
                  </div>
                  <Button isBusy={createLink.isBusy} onClick={createLink.run}>
                    Create link
                  </Button>
                </div>
                {signInLink && <Value label="Link" value={signInLink} />}
              </>
            )}
          </Loaded>
          <TextSetting
            settings={settings}
            name="allowedHosts"
            label="Allowed hosts"
            placeholder="laptop.example.ts.net"
            hint="Other names under which this page and the API may be opened, separated by commas."
          />
        </div>
      </Section>
      {secret && (
        <Section title="Signed-in browsers">
          <div className="card list">
            <BrowserList />
          </div>
        </Section>
      )}
    </>
  )
}
