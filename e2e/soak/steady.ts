// npm run steady -- [--minutes 30]
// Keeps the headless app at ordinary work through every door, and each minute prints its resident memory, its live
// heap after a forced collection, its open files and its child processes (from /proc). They should level off.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { apiClient } from '../api/client'
import { createRig } from '../rig'

const minutes = Number(parseArgs({ options: { minutes: { type: 'string', default: '30' } } }).values.minutes)

const rig = await createRig()
try {
  const { app, backend } = await rig.startWithBackend({
    NODE_OPTIONS: `--require ${join(import.meta.dirname, 'heap-probe.cjs')}`,
  })
  const api = apiClient(app.url)
  const cwd = rig.folder()
  const windows = []
  while (windows.length < 5) windows.push(await backend.openWindow({ cwd }))
  backend.on('event', ({ type, prompt }) => {
    if (type === 'interactive') void backend.send('answer', { promptId: prompt.promptId, decision: 'allow' })
  })

  async function converse({ windowId }, text) {
    const done = backend.next({ type: 'status', windowId, status: 'idle' })
    await backend.call('send_message', { windowId, text })
    await done
  }

  async function round(n) {
    const window = windows[n % windows.length]
    const browser = await api.peer()
    await browser.call('open_mirror', { streamId: 'mirror', windowId: window.windowId })
    await browser.call('open_shell', { streamId: 'shell', cwd, cols: 80, rows: 24 })
    await converse(window, ['do:slow 5 50', `do:tool Bash {"command":"touch ${n % 50}"}`, randomUUID()][n % 3])
    await browser.call('get_messages', { sessionId: window.sessionId })
    await browser.call('search', { query: 'echo' })
    await browser.call('list_projects')
    browser.socket.close()
    if (n % 4 === 0) await api.post('/api/session/new/message', { cwd, prompt: `run ${n}` })
    if (n % 10 !== 0) return
    await backend.call('kill_window', { windowId: windows.shift().windowId })
    windows.push(await backend.openWindow({ cwd }))
    const hello = backend.next({ hello: true })
    backend.socket.terminate()
    await hello
    await backend.call('sync_state')
  }

  const read = (name) => readFileSync(`/proc/${app.pid}/${name}`, 'utf8')
  const childrenOf = (task) => read(`task/${task}/children`).split(' ').filter(Boolean)
  console.log('minute\trounds\tMiB\theap\tfiles\tchildren')
  const start = Date.now()
  for (let n = 0, minute = 1; minute <= minutes; n++) {
    await round(n)
    backend.events.length = rig.requests.length = 0
    await delay(1000)
    if (Date.now() - start < minute * 60_000) continue
    const mib = Math.round(/VmRSS:\s+(\d+)/.exec(read('status'))[1] / 1024)
    const children = readdirSync(`/proc/${app.pid}/task`).flatMap(childrenOf).length
    app.child.kill('SIGUSR2')
    let heap
    while (!heap) heap = /heap (\d+)/.exec(await once(app.child.stdout, 'data'))?.[1]
    console.log(
      [minute++, n, mib, (heap / 2 ** 20).toFixed(1), readdirSync(`/proc/${app.pid}/fd`).length, children].join('\t'),
    )
  }
} finally {
  await rig.close()
}
