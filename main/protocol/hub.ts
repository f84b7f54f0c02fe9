import { z } from 'zod'

export const hubDevice = z.object({
  id: z.string(),
  name: z.string(),
  online: z.boolean(),
  /** Epoch milliseconds; null until it first connects. */
  lastSeenAt: z.number().nullable(),
})
export type HubDevice = z.infer<typeof hubDevice>

/** The hub's own event: it follows each `sync_state`, and is sent when the device comes, goes or is renamed. */
export type DeviceStateEvent = { type: 'device_state' } & HubDevice

/** The hub's own command: the window or run that a person has on screen, or null. It gets no push meanwhile. */
export const presence = z.object({ type: z.literal('presence'), watching: z.string().max(100).nullable() })
export type Presence = z.infer<typeof presence>

/** What the service worker receives. `route` is the hash route that a tap opens. */
export interface PushMessage {
  title: string
  body: string
  route: string
}
