import './settings.css'
import { useContext, useEffect, useState } from 'react'
import type { DesktopBridge, LoginItem } from '../../main/protocol/desktop'
import { useMachine } from '../connection/context'
import { useQuery } from '../connection/use-query'
import { PageHeader, Section } from '../shell/page'
import { HubContext } from '../shell/shell-context'
import { desktop } from '../support/desktop'
import { type Choice, Select, SwitchField } from '../ui/fields'
import { Loaded } from '../ui/loaded'
import { setTheme, type Theme, useTheme } from '../ui/theme'
import { showError } from '../ui/toasts'
import { BackendSettings, HubLink } from './backend'
import { Doctor } from './doctor'
import { LocalApiSettings } from './local-api'
import { FlagSetting, TextSetting } from './setting-rows'
import type { SettingsProps } from './use-settings'

const THEMES: Choice<Theme>[] = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
]

function StartAtLogin({ bridge }: { bridge: DesktopBridge }) {
  const [item, setItem] = useState<LoginItem>({ state: 'off' })
  useEffect(() => void bridge.getLoginItem().then(setItem, showError), [bridge])
  const isAwaitingApproval = item.state === 'needs_approval'
  const hint = isAwaitingApproval
    ? 'Waiting for your approval in System Settings, under Login Items.'
    : 'Starts quietly in the menu bar and reconnects.'
  return (
    <SwitchField
      label="Start at login"
      hint={item.reason ?? hint}
      checked={item.state === 'on' || isAwaitingApproval}
      disabled={item.state === 'unavailable'}
      onValue={(enabled) => bridge.setLoginItem(enabled).then(setItem, showError)}
    />
  )
}

function GeneralSettings({ settings }: SettingsProps) {
  return (
    <Section title="General">
      <div className="card list settings">
        <div className="row">
          <span className="grow">Theme</span>
          <Select aria-label="Theme" value={useTheme()} choices={THEMES} onValue={setTheme} />
        </div>
        {desktop && (
          <>
            <StartAtLogin bridge={desktop} />
            <FlagSetting
              settings={settings}
              name="notifications"
              label="Notifications"
              hint="When a window needs you, or finishes while you are not watching."
            />
            <FlagSetting
              settings={settings}
              name="keepAwake"
              label="Stay awake while Claude works"
              hint="The display may still sleep."
            />
          </>
        )}
      </div>
    </Section>
  )
}

function ClaudeSettings({ settings }: SettingsProps) {
  return (
    <Section title="Claude Code">
      <div className="card list settings">
        <FlagSetting
          settings={settings}
          name="globalHooks"
          label="Answer prompts of sessions started elsewhere"
          hint="Adds Claude Proxy’s hooks to Claude’s settings.json, and removes them when turned off."
        />
        <TextSetting
          settings={settings}
          name="claudePath"
          label="Path to claude"
          placeholder="Found automatically"
          hint="Needed only if claude is not on your shell’s PATH."
        />
      </div>
    </Section>
  )
}

export default function SettingsView() {
  const query = useQuery('get_settings', {})
  const current = useMachine((state) => state.settings)
  const isThroughHub = useContext(HubContext) !== undefined
  const version = useMachine((state) => state.version)
  return (
    <>
      <PageHeader title="Settings" subtitle={`Claude Proxy ${version}`} />
      <div className="page narrow">
        <Loaded query={query} what="the settings">
          {(answer) => {
            const settings = current ?? answer.settings
            return (
              <>
                <GeneralSettings settings={settings} />
                {isThroughHub ? <HubLink /> : <BackendSettings settings={settings} />}
                <ClaudeSettings settings={settings} />
                <LocalApiSettings settings={settings} />
                <Doctor />
              </>
            )
          }}
        </Loaded>
      </div>
    </>
  )
}
