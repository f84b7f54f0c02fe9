import type { PushMessage } from '../../main/protocol/hub'

/** TypeScript's worker library cannot be loaded beside the DOM's, so this is the little of it that is used. */
interface Worker {
  registration: ServiceWorkerRegistration
  skipWaiting(): Promise<void>
  clients: {
    matchAll(options: object): Promise<{ url: string; focus(): Promise<unknown>; postMessage(data: string): void }[]>
    openWindow(url: string): Promise<unknown>
  }
  addEventListener(
    type: 'install' | 'push' | 'notificationclick',
    listener: (event: {
      data: { json(): PushMessage }
      notification: Notification
      waitUntil(work: unknown): void
    }) => void,
  ): void
}

const worker = self as unknown as Worker

async function open(route: string): Promise<unknown> {
  const { scope } = worker.registration
  const pages = await worker.clients.matchAll({ type: 'window', includeUncontrolled: true })
  const page = pages.find(({ url }) => url.startsWith(scope))
  if (!page) return worker.clients.openWindow(scope + route)
  page.postMessage(route)
  return page.focus()
}

worker.addEventListener('install', () => worker.skipWaiting())

worker.addEventListener('push', (event) => {
  const { title, body, route } = event.data.json()
  // A chat has one notification: a newer one takes its place, and sounds again.
  const options = { body, data: route, tag: route, renotify: true, icon: 'icon-192.png', badge: 'badge-96.png' }
  event.waitUntil(worker.registration.showNotification(title, options))
})

worker.addEventListener('notificationclick', (event) => {
  event.notification.close()
  event.waitUntil(open(event.notification.data))
})
