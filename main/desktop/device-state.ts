import type { Core } from '../core'
import type { EventFields, EventType, SettingsView } from '../protocol'
import { Emitter } from '../support/emitter'

export type Snapshot = Pick<EventFields<'sync_state'>, 'windows' | 'runs' | 'link' | 'notices'> & {
  settings: SettingsView
}

const CHANGES = new Set<EventType>([
  'window_ready',
  'window_renamed',
  'window_closed',
  'status',
  'status_line',
  'interactive',
  'interactive_closed',
  'run',
  'run_closed',
  'link',
  'notices',
  'settings',
])

async function readSnapshot(core: Core): Promise<Snapshot> {
  const { windows, runs, link, notices } = await core.call('sync_state', {})
  return { windows, runs, link, notices, settings: core.settings.view() }
}

/** The core's state, asked for again whenever an event says that it has changed. */
export class DeviceState {
  private readonly changed = new Emitter<Snapshot>()

  private constructor(public current: Snapshot) {}

  static async follow(core: Core): Promise<DeviceState> {
    const state = new DeviceState(await readSnapshot(core))
    let isDue = false
    const refresh = async () => {
      isDue = false
      state.current = await readSnapshot(core)
      state.changed.emit(state.current)
    }
    core.onEvent(({ type }) => {
      if (isDue || !CHANGES.has(type)) return
      isDue = true
      // After the event has gone out to every client, and once for a burst of them.
      setImmediate(() => refresh().catch((err) => core.host.log.error({ err }, 'the desktop state was not refreshed')))
    })
    return state
  }

  /** Calls the listener now, and after every change. */
  watch(listener: (snapshot: Snapshot) => void): void {
    this.changed.subscribe(listener)
    listener(this.current)
  }
}
