import type { Event } from '../protocol'
import { activitiesOf } from '../support/activities'
import { Alerts } from '../support/alerts'
import type { Device } from './device'
import type { DeviceState } from './mirror'
import type { Push } from './push'

const MAX_PER_MINUTE = 30

/** Pushes one device's alerts. It starts from the last known state, so it also tells what happened during an outage. */
export class Notifier {
  private readonly alerts = new Alerts()
  private known: DeviceState
  private sentAt: number[] = []

  constructor(
    private readonly device: Device,
    private readonly push: Push,
  ) {
    this.known = device.state
    this.alerts.update(activitiesOf(this.known))
    device.onBroadcast(({ event }) => event.type !== 'device_state' && this.hear(event))
  }

  private hear(event: Event): void {
    const { state, viewers, name, id: deviceId } = this.device
    this.alerts.hear(event)
    if (state === this.known) return
    this.known = state
    for (const { id, alert } of this.alerts.update(activitiesOf(state))) {
      if (!alert || [...viewers].some(({ watching }) => watching === id)) continue
      this.sentAt = this.sentAt.filter((time) => time > Date.now() - 60_000)
      if (this.sentAt.length >= MAX_PER_MINUTE) return
      this.sentAt.push(Date.now())
      const route = alert.route.replace('#', `#/d/${deviceId}`)
      this.push.send({ title: `${alert.title} on ${name}`, body: alert.body, route })
    }
  }
}
