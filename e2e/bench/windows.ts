// Real windows, beside a baseline that polls each transcript every 2 s and spawns `tmux capture-pane` for each
// window every second. Both run on the same windows. CPU is that of the process, its children and the tmux server,
// read from /proc, so this benchmark needs Linux.
import { fork } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expectedTranscript } from '../../main/claude/paths'
import { apiClient } from '../api/client'
import { createRig, startBackend } from '../rig'
import { openTerminal } from '../rig/terminal'
import { median, repeat, time } from '../rig/timing'

const APPENDS = 200
const IDLE_MS = 30_000
const KEYS = 150

const p95 = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)]

/** Milliseconds on a CPU: every thread's, exactly, and ended children's, in ticks of 10 ms. */
function cpuTime(pid) {
  const threads = readdirSync(`/proc/${pid}/task`).map((task) =>
    readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'),
  )
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return (
    threads.reduce((sum, line) => sum + Number.parseInt(line, 10) / 1e6, 0) +
    (Number(fields[13]) + Number(fields[14])) * 10
  )
}

async function cpuPercent(pids) {
  const total = () => pids.reduce((sum, pid) => sum + cpuTime(pid), 0)
  const before = total()
  await delay(IDLE_MS)
  return ((total() - before) / IDLE_MS) * 100
}

/** Appends at uneven moments, over all windows, and times each record's way to the backend. */
async function appendLatencies(paths, backend) {
  const latencies = []
  for (let n = 0; n < APPENDS; n++) {
    const uuid = randomUUID()
    const record = {
      type: 'assistant',
      uuid,
      timestamp: new Date().toISOString(),
      message: { content: 'x'.repeat(2000) },
    }
    latencies.push(
      time(() => {
        const arrived = backend.next((event) => event.message?.id === uuid)
        appendFileSync(paths[n % paths.length], `${JSON.stringify(record)}\n`)
        return arrived
      }),
    )
    await delay(20 + ((n * 37) % 60))
  }
  return Promise.all(latencies)
}

/** Types into Claude's prompt box, turn about through the mirror's socket and through `tmux attach` on a PTY. */
async function keyEchoes(rig, url, { windowId }) {
  const peer = await apiClient(url).peer()
  const terminal = openTerminal(rig, (await peer.call('get_attach_command', { windowId })).argv, {
    cols: 120,
    rows: 40,
  })
  await terminal.sees(/manual mode/)
  await peer.call('open_mirror', { streamId: 'echo', windowId })
  const send = (fields) => peer.socket.send(JSON.stringify({ streamId: 'echo', ...fields }))
  peer.on('event', ({ data }) => data && send({ type: 'terminal_ack', length: data.length }))
  const echoes = { mirror: [], attach: [] }
  for (let n = 0; n < KEYS * 2; n++) {
    const key = String.fromCodePoint(0x430 + (n % 32))
    const ways = {
      mirror() {
        send({ type: 'terminal_input', data: key })
        return peer.next((event) => event.data?.includes(key))
      },
      attach: () =>
        new Promise((resolve) => {
          const listener = terminal.pty.onData((data) => data.includes(key) && resolve(listener.dispose()))
          terminal.write(key)
        }),
    }
    const way = n % 2 ? 'mirror' : 'attach'
    echoes[way].push(await time(ways[way]))
    await delay(40)
    if (n % 30 === 29) await rig.tmux('send-keys', '-t', 'claude-proxy:^', 'C-u').then(() => delay(200))
  }
  peer.socket.close()
  terminal.pty.kill()
  return echoes
}

/** How long the commands that reach a window take to answer. These have no baseline. */
async function commandTimes(rig, backend, { windowId }, spare) {
  const typical = async (name, count, work) => ({ name, unit: 'ms', ours: median(await repeat(count, work)) })
  const call = (type, fields = {}) => time(() => backend.call(type, { windowId, ...fields }))
  const untilAccepted = (text) => async () => {
    const id = randomUUID()
    const accepted = backend.next({ deliveryId: id, state: 'accepted' })
    const idle = accepted.then(() => backend.next({ windowId, status: 'idle' }))
    const taken = await time(() => Promise.all([call('send_message', { id, text }), accepted]))
    await idle
    return taken
  }
  /** Starts a turn, and times a command at the event that the turn leads to. */
  const during = (text, wanted, command) => async () => {
    const reached = backend.next({ windowId, ...wanted })
    await backend.call('send_message', { windowId, text })
    const event = await reached
    const idle = backend.next({ windowId, status: 'idle' })
    return command(event).finally(() => idle)
  }
  const modes = ['acceptEdits', 'plan', 'default']
  const cli = (...args) => typical(`\`claude-proxy ${args.join(' ')}\``, 5, () => time(() => rig.cli(args)))
  return [
    await typical(
      '`answer`',
      5,
      during('do:tool Bash {"command":"touch x"}', { type: 'interactive' }, ({ prompt }) =>
        call('answer', { promptId: prompt.promptId, decision: 'allow' }),
      ),
    ),
    await typical(
      '`interrupt`',
      3,
      during('do:slow 100 100', { type: 'message_delta' }, () => call('interrupt')),
    ),
    await typical('`set_permission_mode`', 3, () => call('set_permission_mode', { permissionMode: modes.shift() })),
    await typical('`send_command`', 1, () => call('send_command', { command: '/clear' })),
    await typical('`kill_window`', 3, async () =>
      call('kill_window', { windowId: (await backend.openWindow({ cwd: spare })).windowId }),
    ),
    await cli('--version'),
    await cli('ls'),
    await cli('doctor'),
    await typical('`sync_state`', 21, () => call('sync_state')),
    await typical('`request_screenshot`', 21, () => call('request_screenshot')),
    await typical('`send_key`', 21, () => call('send_key', { key: 'End' })),
    await typical('`rename_window`', 21, () => call('rename_window', { name: 'bench' })),
    await typical('`send_message` to `accepted`, one line', 11, untilAccepted('hello')),
    await typical(
      '`send_message` to `accepted`, 100 lines',
      5,
      untilAccepted('a line of some forty characters or so\n'.repeat(100)),
    ),
    await typical('`send_command_capture`, `/cost`', 3, () => call('send_command_capture', { command: '/cost' })),
    await typical(
      '`send_message` to `accepted`, 1 MB',
      1,
      untilAccepted('a line of some forty characters or so\n'.repeat(27_000)),
    ),
  ]
}

export default async function bench({ scale }) {
  const count = scale > 1 ? 50 : 20
  const rig = await createRig({
    reply: ({ messages }) =>
      /"do:/.test(JSON.stringify(messages.findLast(({ role }) => role === 'user')))
        ? undefined
        : { blocks: [{ text: ['Done.'] }] },
  })
  try {
    const { app, backend, restart } = await rig.startWithBackend()
    const windows = []
    const opening = await repeat(count, () =>
      time(async () => windows.push(await backend.openWindow({ cwd: rig.folder(`app-${windows.length}`) }))),
    )
    const paths = windows.map(({ sessionId, cwd }) => expectedTranscript(join(rig.home, '.claude'), sessionId, cwd))
    for (const path of paths) mkdirSync(dirname(path), { recursive: true })
    for (const path of paths) appendFileSync(path, '')
    const tmuxServer = Number(await rig.tmux('display', '-p', '#{pid}'))
    const controlClient = Number(await rig.tmux('list-clients', '-F', '#{client_pid}'))

    // Until the CLIs and the JavaScript heap have come to rest.
    await delay(IDLE_MS)
    const ourCpu = await cpuPercent([app.pid, controlClient, tmuxServer])
    const ourLatencies = await appendLatencies(paths, backend)
    const echoes = await keyEchoes(rig, app.url, windows[0])
    const commands = await commandTimes(rig, backend, windows[1], windows[2].cwd)
    await app.stop()

    const baselineBackend = await startBackend()
    rig.onClose(baselineBackend.close)
    const poller = fork(
      join(import.meta.dirname, 'polling-baseline.mjs'),
      [baselineBackend.url, baselineBackend.token, ...paths],
      { env: rig.env, execArgv: [] },
    )
    rig.onClose(() => poller.kill())
    await once(poller, 'message')
    await delay(3000)
    const baselineCpu = await cpuPercent([poller.pid, tmuxServer])
    const baselineLatencies = await appendLatencies(paths, baselineBackend)
    poller.kill()

    const baselineName = 'polling'
    return [
      {
        name: 'Transcript append to the backend, p95',
        unit: 'ms',
        ours: p95(ourLatencies),
        baseline: p95(baselineLatencies),
        baselineName,
        target: 1 / 50,
      },
      {
        name: `CPU with ${count} idle windows`,
        unit: '%',
        ours: ourCpu,
        baseline: baselineCpu,
        baselineName,
        target: 1 / 20,
      },
      {
        name: "A key's echo in the mirror",
        unit: 'ms',
        ours: median(echoes.mirror),
        baseline: median(echoes.attach),
        baselineName: '`tmux attach`',
        target: 2,
      },
      { name: '`create_window` to `idle`', unit: 'ms', ours: median(opening) },
      ...commands,
      { name: `Start to the backend's hello, with ${count} windows`, unit: 'ms', ours: await time(restart) },
    ]
  } finally {
    await rig.close()
  }
}
