import { api } from '../sign-in/session'

const LINKS = { manifest: 'manifest.webmanifest', 'apple-touch-icon': 'apple-touch-icon.png' }

/** Absent on plain HTTP, and on an iPhone outside the Home Screen app. */
export const canPush = 'serviceWorker' in navigator && 'PushManager' in window

const register = () => navigator.serviceWorker.register('service-worker.js').then(() => navigator.serviceWorker.ready)

const readKey = async () => (await api<{ key: string }>('GET', '/api/push')).key

/** Makes the page installable, and follows taps on notifications. Returns the function that undoes it. */
export function installApp(): () => void {
  const links = Object.entries(LINKS).map(([rel, href]) => Object.assign(document.createElement('link'), { rel, href }))
  document.head.append(...links)
  const open = ({ data }: MessageEvent<string>) => location.assign(data)
  navigator.serviceWorker?.addEventListener('message', open)
  return () => {
    for (const link of links) link.remove()
    navigator.serviceWorker?.removeEventListener('message', open)
  }
}

export async function subscribe(): Promise<void> {
  // First, while the tap still counts: Safari asks only then.
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error('Notifications are blocked for this site. Allow them in the browser’s settings.')
  }
  const [{ pushManager }, applicationServerKey] = await Promise.all([register(), readKey()])
  await api('POST', '/api/push', await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }))
}

export async function unsubscribe(): Promise<void> {
  const subscription = await (await register()).pushManager.getSubscription()
  if (!subscription) return
  await api('DELETE', '/api/push', { endpoint: subscription.endpoint })
  await subscription.unsubscribe()
}

/** Says whether push is on. The hub is told again, as it forgets a browser that was signed out meanwhile. */
export async function renewSubscription(): Promise<boolean> {
  const subscription = await (await register()).pushManager.getSubscription()
  if (!subscription) return false
  const bytes = new Uint8Array(subscription.options.applicationServerKey ?? new ArrayBuffer(0))
  const key = (await readKey()).replaceAll('-', '+').replaceAll('_', '/')
  const isForThisHub = atob(key) === String.fromCharCode(...bytes)
  await (isForThisHub ? api('POST', '/api/push', subscription) : subscription.unsubscribe())
  return isForThisHub
}
