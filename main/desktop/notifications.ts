import { Notification, nativeImage } from 'electron'
import type { Core } from '../core'
import { activitiesOf } from '../support/activities'
import { Alerts } from '../support/alerts'
import type { Dashboard } from './dashboard'
import type { DeviceState } from './device-state'
import { appFile } from './files'

interface NotificationDependencies {
  core: Core
  state: DeviceState
  dashboard: Dashboard
}

/** Linux reads a notification's body as markup, and gives it no icon by itself. */
const forSystem = (body: string) =>
  process.platform === 'linux'
    ? {
        body: body.replaceAll('&', '&amp;').replaceAll('<', '&lt;'),
        icon: nativeImage.createFromPath(appFile('assets/icon.png')).resize({ width: 64 }),
      }
    : { body }

/** Each window has at most one notification, which goes away once it is answered, seen or out of date. */
export function setUpNotifications({ core, state, dashboard }: NotificationDependencies): void {
  const alerts = new Alerts()
  // Held here too because a collected notification no longer reports its click.
  const shown = new Map<string, Notification>()

  function withdraw(id: string): void {
    shown.get(id)?.close()
    shown.delete(id)
  }

  core.onEvent((event) => alerts.hear(event))
  dashboard.onLook(() => [...shown.keys()].filter((id) => dashboard.isWatching(id)).forEach(withdraw))
  state.watch((snapshot) => {
    for (const { id, alert } of alerts.update(activitiesOf(snapshot))) {
      withdraw(id)
      if (!alert || !snapshot.settings.notifications || dashboard.isWatching(id)) continue
      const notification = new Notification({ title: alert.title, ...forSystem(alert.body) })
      notification.on('click', () => dashboard.open(alert.route))
      notification.on('failed', (_, reason) => core.host.log.warn({ reason }, 'a notification was not shown'))
      notification.show()
      shown.set(id, notification)
    }
  })
}
