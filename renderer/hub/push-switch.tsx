import { useEffect, useState } from 'react'
import { SwitchField } from '../ui/fields'
import { useAction } from '../ui/use-action'
import { canPush, renewSubscription, subscribe, unsubscribe } from './pwa'

function hint(): string {
  if (canPush) return 'When a window needs you or finishes, unless it is on screen.'
  if (!isSecureContext) return 'Browsers allow notifications only over HTTPS.'
  return 'This browser has no push. On an iPhone, add the page to the Home Screen and open it from there.'
}

export function PushSwitch() {
  const [isOn, setOn] = useState(false)
  const change = useAction((wanted: boolean) => (wanted ? subscribe() : unsubscribe()).then(() => setOn(wanted)))
  useEffect(() => {
    if (canPush) renewSubscription().then(setOn, () => {})
  }, [])
  return (
    <SwitchField
      label="Notify this browser"
      hint={hint()}
      checked={isOn}
      disabled={!canPush || change.isBusy}
      onValue={change.run}
    />
  )
}
