// What the hub adds, and what it holds.
//
// Delay: a record is appended to the transcript of a real window, and timed until the chat that is open in Chromium
// holds it: on the machine's own page, and on the hub's. The same is timed for a bare WebSocket client, where no browser
// or network hides the hub's own share. One viewer is connected at a time, in alternating rounds, and while a direct
// one is timed, the machine is disconnected from the hub. The figures are medians.
//
// Load: 100 simulated devices send messages of 1 KB, 1,000 a second in all, each to a viewer of its own. Every message
// must reach its viewer once, in order, and be in the database after a SIGKILL. Memory is the hub's highest resident size.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { chromium } from '@playwright/test'
import Sqlite from 'libsql'
import { encodeCwd } from '../../main/claude/paths'
import config from '../../playwright.config'
import { apiClient } from '../api/client'
import { messageEvent, startHub } from '../hub/rig'
import { createRig } from '../rig'
import { median } from '../rig/timing'

const ROUNDS = 4
const SAMPLES = 40
const DEVICES = 100
const PER_SECOND = 1000
const SECONDS = 15

const run = promisify(execFile)
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]

/** A viewer's `expect` arms it for a message, and gives `arrival`: when that message came, on this process's clock. */
function socketViewer(peer) {
  return {
    expect: (id) => ({ arrival: peer.next((event) => event.message?.id === id).then(() => performance.now()) }),
    close: () => peer.socket.close(),
  }
}

async function pageViewer(browser, signInLink, route) {
  const page = await browser.newPage()
  await page.goto(signInLink)
  await page.waitForURL((url) => !url.hash.includes('sign-in'))
  await page.goto(page.url().replace(/#.*/, route))
  await page.locator('.chat-row').last().waitFor()
  // The quickest of several round trips ties the page's clock to ours.
  const trips = []
  for (let count = 0; count < 30; count++) {
    const [start, pageTime, end] = [performance.now(), await page.evaluate('performance.now()'), performance.now()]
    trips.push({ took: end - start, offset: (start + end) / 2 - pageTime })
  }
  const [{ offset }] = trips.sort((a, b) => a.took - b.took)
  return {
    async expect(id) {
      const arrival = page.evaluate(`new Promise((resolve) => new MutationObserver((_, observer) => {
        if (!document.querySelector('[role=log]').textContent.includes('${id}')) return
        resolve(performance.now())
        observer.disconnect()
      }).observe(document.body, { childList: true, subtree: true }))`)
      await page.evaluate('new Promise(requestAnimationFrame)')
      return { arrival: arrival.then((time) => time + offset) }
    },
    close: () => page.close(),
  }
}

async function measureDelays(rig, hub, size) {
  const device = await hub.addDevice('real')
  const app = await rig.start({ env: { SERVER_URL: device.connectionString } })
  const api = apiClient(app.url)
  const control = await api.peer()
  const { windowId, sessionId, cwd } = await control.openWindow({ cwd: rig.folder() })
  await control.call('send_message', { windowId, text: 'hello' })
  await control.waitFor({ type: 'message', message: { role: 'assistant' } })
  control.socket.close()
  const transcript = join(rig.home, '.claude/projects', encodeCwd(cwd), `${sessionId}.jsonl`)
  const browser = await chromium.launch(config.use.launchOptions)
  rig.onClose(() => browser.close())

  async function setConnected(connect) {
    const peer = await api.peer()
    await peer.call('update_settings', { connect })
    peer.socket.close()
    while ((await hub.isOnline(device)) !== connect) await sleep(20)
    // Time for the hub to catch up on what it missed.
    await sleep(300)
  }

  async function sample(viewer) {
    const times = []
    for (let count = 0; count < SAMPLES; count++) {
      const uuid = randomUUID()
      const message = { role: 'assistant', content: [{ type: 'text', text: uuid.padEnd(size, ' word') }] }
      const line = JSON.stringify({ type: 'assistant', uuid, sessionId, timestamp: new Date(), message })
      const { arrival } = await viewer.expect(uuid)
      await sleep(15)
      const start = performance.now()
      appendFileSync(transcript, `${line}\n`)
      times.push((await arrival) - start)
    }
    await viewer.close()
    return times
  }

  async function compare(reached, viewDirectly, viewThroughHub) {
    const [ours, baseline] = [[], []]
    for (let round = 0; round < ROUNDS; round++) {
      await setConnected(false)
      baseline.push(...(await sample(await viewDirectly())))
      await setConnected(true)
      ours.push(...(await sample(await viewThroughHub())))
    }
    const name = `Through the hub, a message of ${size / 1000} KB reaches ${reached}`
    return { name, unit: 'ms', ours: median(ours), baseline: median(baseline), baselineName: 'direct', target: 2 }
  }

  return [
    await compare(
      'the chat in a browser',
      async () => pageViewer(browser, (await api.post('/api/sign-in-links')).body.url, `#/w/${windowId}`),
      async () => pageViewer(browser, await hub.signInLink(), `#/d/${device.id}/w/${windowId}`),
    ),
    await compare(
      'a bare socket',
      async () => socketViewer(await api.peer()),
      async () => socketViewer(await hub.view(device)),
    ),
  ]
}

async function measureLoad(hub, seconds) {
  const total = seconds * PER_SECOND
  const [sentAt, delays, links] = [[], [], []]
  let misplaced = 0
  for (let index = 0; index < DEVICES; index++) {
    const device = await hub.addDevice(`simulated ${index}`)
    links.push(await hub.simulate(device))
    const viewer = await hub.view(device)
    let expected = index
    viewer.on('event', ({ type, message }) => {
      viewer.events.length = 0
      if (type !== 'message') return
      if (message.id === `m${expected}`) delays.push(performance.now() - sentAt[expected])
      else misplaced++
      expected += DEVICES
    })
  }

  let peakKib = 0
  const watcher = setInterval(async () => {
    peakKib = Math.max(peakKib, Number((await run('ps', ['-o', 'rss=', '-p', hub.process.pid])).stdout))
  }, 500)
  const text = 'x'.repeat(1000)
  const start = performance.now()
  for (let number = 0; number < total; number++) {
    const early = start + (number * 1000) / PER_SECOND - performance.now()
    if (early > 0) await sleep(early)
    sentAt.push(performance.now())
    links[number % DEVICES].post(messageEvent('w1', number, text))
  }
  await Promise.all(links.map((link) => link.settled()))
  clearInterval(watcher)
  await sleep(500)
  await hub.stop('SIGKILL')
  const { stored } = new Sqlite(join(hub.folder, 'hub.db')).prepare('select count(*) as stored from messages').get()

  const name = `${DEVICES} devices at ${PER_SECOND} messages a second for ${seconds} s`
  const limit = (what, unit, ours, baseline, target = 1) => ({
    name: `${name}: ${what}`,
    unit,
    ours,
    baseline,
    baselineName: 'limit',
    target,
  })
  return [
    limit(
      'lost, doubled or out of order',
      'messages',
      total - delays.length + misplaced + Math.abs(total - stored),
      1,
      0,
    ),
    limit('delay, 99th percentile', 'ms', percentile(delays, 0.99), 1000),
    limit('memory', 'MiB', peakKib / 1024, 300),
  ]
}

export default async function bench({ scale }) {
  const rig = await createRig()
  try {
    const load = await measureLoad(await startHub(rig, { name: 'loaded' }), SECONDS * scale)
    return [...(await measureDelays(rig, await startHub(rig), 1000 * scale)), ...load]
  } finally {
    await rig.close()
  }
}
