// Commands that each need a scene of their own, timed once from sending to the answer. They have no baseline.
import { apiClient } from '../api/client'
import { createRig } from '../rig'
import { openTerminal } from '../rig/terminal'
import { time } from '../rig/timing'

export default async function bench() {
  const rig = await createRig()
  try {
    const { app, backend } = await rig.startWithBackend()
    const cwd = rig.folder()
    const rows = []
    const measure = async (type, fields) =>
      rows.push({ name: `\`${type}\``, unit: 'ms', ours: await time(() => backend.call(type, fields)) })

    await measure('dismiss_notice', { noticeId: 'none' })
    await measure('test_connection', { serverUrl: `${backend.url}/other`, proxyToken: 'wrong' })

    await apiClient(app.url).stream('new', { cwd, prompt: 'do:slow 100 100' })
    const { run } = await backend.waitFor({ type: 'run', run: { origin: 'api' } })
    await measure('abort_run', { sessionId: run.sessionId })

    await openTerminal(rig, ['claude', 'hello'], { cwd }).sees(/echo: hello.*done/s)
    const { sessionId } = (await backend.waitFor({ type: 'run', run: { origin: 'elsewhere' } })).run
    await measure('take_over_session', { sessionId, confirm: true })

    const { windowId } = await backend.waitFor({ type: 'window_ready', sessionId })
    await backend.call('send_message', { windowId, text: 'do:tool Bash {"command":"touch x"}' })
    await backend.waitFor({ type: 'interactive', windowId })
    const { deliveryId } = await backend.call('send_message', { windowId, text: 'later' })
    await measure('cancel_message', { deliveryId })

    await rig.tmux('kill-server')
    await backend.waitFor({ type: 'status', windowId, status: 'stopped' })
    await measure('revive_window', { windowId })
    return rows
  } finally {
    await rig.close()
  }
}
