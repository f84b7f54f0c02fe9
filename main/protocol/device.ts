import { z } from 'zod'
import { command, event } from './define'

/** A backend closes a link with this when a second one comes with the same token. */
export const REPLACED_CLOSE_CODE = 4000

export const linkState = z.object({
  state: z.enum(['unconfigured', 'off', 'connecting', 'connected', 'offline', 'refused']),
  /** Why it is not connected, in words for the user. */
  reason: z.string().optional(),
})
export type LinkState = z.infer<typeof linkState>

/** Something wrong that outlasts a command: hooks gone quiet, a damaged state file, a busy port. */
export const notice = z.object({ id: z.string(), message: z.string(), windowId: z.string().optional() })
export type Notice = z.infer<typeof notice>

export const preferences = z.object({
  serverUrl: z.string().trim(),
  /** The Connect/Disconnect toggle. */
  connect: z.boolean(),
  allowInsecureBackend: z.boolean(),
  /** Hosts and origins that may reach the local API, beside loopback. */
  allowedHosts: z.array(z.string().trim().min(1)),
  /** Our hooks are in the user's settings.json. */
  globalHooks: z.boolean(),
  notifications: z.boolean(),
  keepAwake: z.boolean(),
  claudePath: z.string().trim(),
})
export type Preferences = z.infer<typeof preferences>

export const settingsView = preferences.extend({
  hasProxyToken: z.boolean(),
  /** Settings that the environment or `.env` decides, with the variable's name. */
  pinned: z.record(z.string(), z.string()),
})
export type SettingsView = z.infer<typeof settingsView>

export const check = z.object({ name: z.string(), ok: z.boolean(), found: z.string(), remedy: z.string().optional() })
export type Check = z.infer<typeof check>

const backend = { serverUrl: z.string().trim().optional(), proxyToken: z.string().trim().optional() }

export const deviceCommands = {
  get_settings: command('Reads the settings. The backend token is never sent.', {}, { answer: 'settings' }),
  update_settings: command(
    "Saves the given settings. `serverUrl` also takes a hub's connection string; an empty `proxyToken` removes it.",
    { ...preferences.partial().shape, ...backend },
    { answer: 'settings', changes: true },
  ),
  test_connection: command('Tries a backend without saving it; the saved one by default.', backend, {
    answer: 'checks',
  }),
  doctor: command('Checks the machine.', {}, { answer: 'checks' }),
  get_api_access: command(
    "Gives the local API's address and token. Refused over the uplink.",
    {},
    { answer: 'api_access' },
  ),
  create_sign_in_link: command(
    'Gives a one-time link to the local web page. Refused over the uplink.',
    {},
    { answer: 'sign_in_link' },
  ),
  dismiss_notice: command('Hides a notice.', { noticeId: z.string() }),
}

export const deviceEvents = {
  settings: event('The settings, also sent when they change.', { settings: settingsView }),
  link: event('The state of the link to the backend.', linkState.shape),
  notices: event('All current notices.', { notices: z.array(notice) }),
  checks: event('Each failed check has a remedy.', { checks: z.array(check) }),
  api_access: event('`token` is absent under `--no-token`.', { url: z.string(), token: z.string().optional() }),
  sign_in_link: event('It works once.', { url: z.string() }),
}
