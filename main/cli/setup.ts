import { text } from 'node:stream/consumers'
import type { Check } from '../protocol'
import { withCore } from './core-client'
import { printTable } from './table'

function report(checks: Check[], json = false): void {
  if (checks.some((check) => !check.ok)) process.exitCode = 1
  if (json) console.log(JSON.stringify(checks, null, 2))
  else
    printTable(
      checks.flatMap(({ ok, name, found, remedy }) => [
        [ok ? 'ok' : 'FAIL', name, found],
        ...(remedy ? [['', '', `→ ${remedy}`]] : []),
      ]),
    )
}

export const doctor = ({ json }: { json?: boolean }): Promise<void> =>
  withCore(async (core) => {
    report((await core.call('doctor', {})).checks, json)
    if (core.isBrief && !json) console.log('\nClaude Proxy was not running, and was started just for these checks.')
  })

export async function setHooks(globalHooks: boolean): Promise<void> {
  await withCore((core) => core.call('update_settings', { globalHooks }))
  console.log(
    globalHooks
      ? "Our hooks are in Claude Code's settings.json. Sessions that start from now on can be answered from afar."
      : "Our hooks are not in Claude Code's settings.json any more.",
  )
}

export async function connect(given: string | undefined): Promise<void> {
  const serverUrl = given === '-' ? await text(process.stdin) : given
  await withCore(async (core) => {
    const { checks } = await core.call('test_connection', { serverUrl })
    const failed = checks.find((check) => !check.ok)
    // Saving a wrong token would lose the right one.
    if (failed) throw new Error(`${failed.found} Nothing was changed.`)
    await core.call('update_settings', { serverUrl, connect: true })
    console.log(
      `Saved. The backend accepts the token.${core.isBrief ? ' Start the app, or run `claude-proxy start`, to connect.' : ''}`,
    )
  })
}

export async function disconnect(): Promise<void> {
  await withCore((core) => core.call('update_settings', { connect: false }))
  console.log('Disconnected. `claude-proxy connect` connects again.')
}
