import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { ChangeSignal } from '../../main/support/signal'
import { readTranscript } from './audit'
import { seeded } from './random'

/** Messages that one window's sender may have waiting. */
const IN_FLIGHT = 3

function compose(marker, file, random) {
  const script = random.pick([
    ...Array(5).fill(''),
    // A digit or a "y" typed into a dialog would approve it.
    '\n1\ny',
    `\n${'a longer line; with "quotes" and ü\n'.repeat(1 + random.below(30))}end\\`,
    `\ndo:slow ${1 + random.below(6)} 100`,
    `\ndo:tool Bash {"command":"touch ${file}"}`,
    `\ndo:tool Bash {"command":"touch ${file}"}`,
  ])
  return marker + script
}

/** The user at the far end: it sends, sends again what was not answered, and answers prompts after a while. */
export class Driver {
  windows = []
  sent = []
  /** The ids of the messages received for each window, in order of first arrival. */
  received = new Map()
  /** The files whose `touch` was approved. */
  approved = new Set()
  answered = 0
  ended = 0
  progressAt = Date.now()
  unanswered = new Map()
  deliveries = new Map()
  changed = new ChangeSignal()

  constructor(route, rig) {
    Object.assign(this, { route, rig, random: seeded('answers'), seenPrompts: new Set() })
    route.on('event', (event) => this.hear(event))
    route.on('connected', () => {
      for (const { command } of this.unanswered.values()) route.send(command)
    })
  }

  /** Resolves with the first event that `isFinal` takes. */
  command(fields, isFinal = () => true) {
    const command = { id: randomUUID(), ...fields }
    return new Promise((resolve) => {
      this.unanswered.set(command.id, { command, resolve, isFinal })
      this.route.send(command)
    })
  }

  hear(event) {
    const waiting = this.unanswered.get(event.replyTo ?? (event.type === 'delivery' && event.deliveryId))
    if (event.code !== 'offline' && waiting?.isFinal(event)) {
      this.unanswered.delete(waiting.command.id)
      waiting.resolve(event)
    }
    if (event.type === 'delivery') this.deliveries.set(event.deliveryId, event)
    if (event.type === 'message') this.received.get(event.windowId)?.add(event.message.id)
    if (event.type === 'interactive') void this.answer(event.prompt)
    if (event.type === 'sync_state') for (const { prompt } of event.windows) if (prompt) void this.answer(prompt)
    this.changed.notify()
  }

  async answer({ promptId, kind, tool, options, screen }) {
    if (this.seenPrompts.has(promptId)) return
    this.seenPrompts.add(promptId)
    await delay(this.random.below(1200))
    const file = [...(tool?.input.command ?? screen ?? '').matchAll(/touch (ran-\d+-\d+)/g)].at(-1)?.[1]
    const isAllowed = file && (kind === 'permission' || options.includes('Yes')) && this.random.below(2)
    if (isAllowed) this.approved.add(file)
    const allow = kind === 'dialog' ? { option: options.indexOf('Yes') } : { decision: 'allow' }
    const { type } = await this.command({ type: 'answer', promptId, ...(isAllowed ? allow : { decision: 'deny' }) })
    if (type === 'ok') this.answered++
    else this.seenPrompts.delete(promptId)
  }

  async openWindows(count) {
    for (let number = 0; number < count; number++) {
      const window = await this.command({ type: 'create_window', cwd: this.rig.folder(`soak-${number}`) })
      this.windows.push({ ...window, number })
      this.received.set(window.windowId, new Set())
    }
  }

  openDialog(random) {
    const { windowId } = random.pick(this.windows)
    void this.command({ type: 'send_command', windowId, command: random.pick(['/model', '/cost']) })
  }

  converse(count, seed) {
    const talk = async ({ windowId, number }) => {
      const random = seeded(`${seed}:${number}`)
      const endings = []
      for (let n = 0; n * this.windows.length + number < count; n++) {
        await endings.at(-IN_FLIGHT)
        await delay(random.below(600))
        const [id, marker] = [`soak-${number}-${n}`, `<<${number}:${n}>>`]
        const text = compose(marker, `ran-${number}-${n}`, random)
        this.sent.push({ id, number, marker, text })
        const ending = this.command({ id, type: 'send_message', windowId, text }, (event) => event.state !== 'queued')
        endings.push(ending.then(() => Object.assign(this, { ended: this.ended + 1, progressAt: Date.now() })))
      }
      await Promise.all(endings)
    }
    return Promise.all(this.windows.map(talk))
  }

  /** Waits until every window is idle and all that its transcript holds has arrived. */
  settle(timeoutMs) {
    const hasAll = (window) =>
      readTranscript(this.rig, window).every(({ id }) => this.received.get(window.windowId).has(id))
    const isSettled = async () => {
      await delay(500)
      const { windows } = await this.command({ type: 'sync_state' })
      return (
        this.unanswered.size === 0 && windows.every(({ status }) => status === 'idle') && this.windows.every(hasAll)
      )
    }
    return this.changed.until(isSettled, timeoutMs)
  }

  async describeWindows() {
    const panes = (await this.rig.tmux('list-panes', '-a', '-F', '#{pane_id}')).trim().split('\n')
    const screens = await Promise.all(panes.map((pane) => this.rig.tmux('capture-pane', '-p', '-t', pane)))
    const waiting = [...this.unanswered.values()].map(({ command }) => JSON.stringify(command).slice(0, 160))
    return [
      ...screens.map((screen) => screen.replace(/\n+/g, '\n').split('\n').slice(-14).join('\n')),
      ...waiting,
    ].join('\n')
  }
}
