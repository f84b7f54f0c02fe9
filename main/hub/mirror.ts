import type { Delivery, Event, EventFields } from '../protocol'
import { fieldsOf, put, runsAfter, windowsAfter } from '../protocol/apply'

/** Settled deliveries that are kept, for a viewer that was away when they settled. */
const RECENT_DELIVERIES = 100

/** What the device would answer to `sync_state`. */
export type DeviceState = Omit<EventFields<'sync_state'>, 'hello' | 'link'>

export const NEVER_CONNECTED: DeviceState = {
  version: '',
  device: { name: '', platform: '', home: '' },
  windows: [],
  deliveries: [],
  runs: [],
  notices: [],
}

function deliveriesAfter(deliveries: Delivery[], event: Event): Delivery[] {
  const read = event.type === 'message' && deliveries.find(({ deliveryId }) => deliveryId === event.deliveryId)
  if (read) return put(deliveries, { ...read, unread: undefined }, 'deliveryId')
  if (event.type !== 'delivery') return deliveries
  const known = deliveries.find(({ deliveryId }) => deliveryId === event.deliveryId)
  const isStale = known && event.state === 'queued' && (known.state !== 'queued' || known.reason === event.reason)
  if (isStale) return deliveries
  const all = put(deliveries, { preview: known?.preview, ...fieldsOf(event) }, 'deliveryId')
  return all.filter(({ state }, index) => index >= all.length - RECENT_DELIVERIES || state === 'queued')
}

/** The state after an event; the same object where the event changes nothing. */
export function applyEvent(state: DeviceState, event: Event): DeviceState {
  if (event.type === 'sync_state') {
    const { hello: _hello, link: _link, ...whole } = fieldsOf(event)
    return whole
  }
  if (event.type === 'notices') return { ...state, notices: event.notices }
  const windows = windowsAfter(state.windows, event)
  const runs = runsAfter(state.runs, event)
  const deliveries = deliveriesAfter(state.deliveries, event)
  const isSame = windows === state.windows && runs === state.runs && deliveries === state.deliveries
  return isSame ? state : { ...state, windows, runs, deliveries }
}
