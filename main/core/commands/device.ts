import { homedir, hostname } from 'node:os'
import { setGlobalHooks } from '../../claude/global-hooks'
import { type EventFields, ProxyError, parseConnectionString } from '../../protocol'
import { VERSION } from '../../support/version'
import { checkBackend, runDoctor } from '../doctor'
import type { Caller, Handlers } from '../handlers'
import type { Services } from '../services'

export const describeState = ({ windows, runs, doors, host }: Services): EventFields<'sync_state'> => ({
  version: VERSION,
  device: { name: hostname(), platform: process.platform, home: homedir() },
  windows: windows.list(),
  deliveries: windows.outbox.deliveries(),
  runs: runs.list(),
  link: doors.link,
  notices: host.notices.list(),
})

export function deviceHandlers(services: Services) {
  const { host, settings, doors } = services

  function localApi(caller: Caller) {
    if (caller.isRemote) throw new ProxyError('forbidden', "The local API's token is given only on the machine itself.")
    if (doors.api) return doors.api
    throw new ProxyError(
      'offline',
      doors.apiFailure ?? 'Claude Proxy is not running. Start the app, or run `claude-proxy start`.',
    )
  }

  return {
    sync_state({ cursors }, caller) {
      caller.replay(cursors)
      return describeState(services)
    },
    get_settings: () => ({ settings: settings.view() }),
    async update_settings({ id: _, ...changes }) {
      if (changes.globalHooks !== undefined) setGlobalHooks(host, changes.globalHooks)
      await settings.update(changes)
      return { settings: settings.view() }
    },
    async test_connection(given) {
      const saved = settings.values.serverUrl
      const { serverUrl, proxyToken = given.proxyToken } = parseConnectionString(given.serverUrl || saved)
      // The saved token goes only to the backend that it was saved for.
      const token = proxyToken || (serverUrl === saved ? settings.proxyToken : undefined)
      return { checks: [await checkBackend(doors, serverUrl, token)] }
    },
    doctor: async () => ({ checks: await runDoctor(services) }),
    get_api_access: (_, caller) => ({ url: localApi(caller).url, token: localApi(caller).token }),
    create_sign_in_link: (_, caller) => ({ url: localApi(caller).createSignInLink() }),
    dismiss_notice: ({ noticeId }) => host.notices.clear(noticeId),
  } satisfies Partial<Handlers>
}
