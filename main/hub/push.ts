import { createHash } from 'node:crypto'
import type { Logger } from 'pino'
import { generateVAPIDKeys, sendNotification } from 'web-push'
import { messageOf } from '../protocol'
import type { PushMessage } from '../protocol/hub'
import type { Database } from './store/database'
import type { Tables } from './store/schema'

/** How long a push service keeps a message for a phone that is off, in seconds. */
const TIME_TO_LIVE = 6 * 3600
const TIMEOUT_MS = 15_000

type Subscription = Tables['push_subscriptions']

export interface PushDependencies {
  db: Database
  log: Logger
  publicUrl: string | undefined
  isSignedIn(browserId: string): boolean
}

/** Web Push to the browsers that asked for it. */
export class Push {
  private readonly vapid: { subject: string; publicKey: string; privateKey: string }

  constructor(private readonly hub: PushDependencies) {
    const subject = hub.publicUrl?.startsWith('https:') ? hub.publicUrl : 'mailto:hub@example.com'
    this.vapid = { subject, ...hub.db.setting('vapidKeys', generateVAPIDKeys) }
  }

  get publicKey(): string {
    return this.vapid.publicKey
  }

  subscribe(subscription: Subscription): void {
    const { db } = this.hub
    db.run(db.query.replaceInto('push_subscriptions').values(subscription))
  }

  unsubscribe(endpoint: string): void {
    const { db } = this.hub
    db.run(db.query.deleteFrom('push_subscriptions').where('endpoint', '=', endpoint))
  }

  send(message: PushMessage): void {
    const { db, log, isSignedIn } = this.hub
    // A newer message about a chat replaces one that still waits at the push service.
    const topic = createHash('sha256').update(message.route).digest('hex').slice(0, 32)
    const options = {
      vapidDetails: this.vapid,
      TTL: TIME_TO_LIVE,
      timeout: TIMEOUT_MS,
      urgency: 'high',
      topic,
    } as const
    for (const { endpoint, browserId, ...keys } of db.all(db.query.selectFrom('push_subscriptions').selectAll())) {
      if (browserId && !isSignedIn(browserId)) {
        this.unsubscribe(endpoint)
        continue
      }
      sendNotification({ endpoint, keys }, JSON.stringify(message), options)
        .catch((error) => {
          if (error.statusCode !== 404 && error.statusCode !== 410) throw error
          this.unsubscribe(endpoint)
        })
        .catch((error) => {
          const service = new URL(endpoint).host
          log.warn({ service, status: error.statusCode, reason: messageOf(error) }, 'a push was not taken')
        })
    }
  }
}
