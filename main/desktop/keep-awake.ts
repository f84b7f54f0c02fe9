import { powerSaveBlocker } from 'electron'
import { activitiesOf, isWorking } from '../support/activities'
import type { DeviceState } from './device-state'

/** The machine stays awake while Claude works. The display may still sleep. */
export function setUpKeepAwake(state: DeviceState): void {
  let blocker: number | undefined
  state.watch((snapshot) => {
    if (snapshot.settings.keepAwake && activitiesOf(snapshot).some(isWorking)) {
      blocker ??= powerSaveBlocker.start('prevent-app-suspension')
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker)
      blocker = undefined
    }
  })
}
