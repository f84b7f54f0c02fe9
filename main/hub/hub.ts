import type { FastifyRequest } from 'fastify'
import type { Attachments } from './attachments'
import type { Fleet } from './fleet'
import type { Push } from './push'
import type { Database } from './store/database'

/** What the routes are given. */
export interface Hub {
  db: Database
  fleet: Fleet
  attachments: Attachments
  push: Push
  /** Where devices reach the hub: PUBLIC_URL, or else the address that this request used. */
  originOf(request: FastifyRequest): string
}
