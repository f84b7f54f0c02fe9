// The dashboard in Chromium, against `claude-proxy start` on the corpus of e2e/rig/corpus.mjs.
//
// "Opening" runs from a change of address to the frame that shows the last message, with the page's scripts loaded;
// the short session is the long one's first 20 messages. "First time" is a median over fresh processes of the product.
// Scrolling goes up by wheel through ten pages; the browser reports only tasks over 50 ms, so 0 means none.
// Scripts are counted as sent, gzipped, for an overview with a live mirror and a permission card; the highlighter's
// worker, which loads its own after the page is drawn, is left out.
// For the hidden page, another tab covers it while a window streams; the figure is its renderer process's CPU.
import { execFile } from 'node:child_process'
import { createReadStream, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { encodeCwd } from '../../main/claude/paths'
import { apiClient } from '../api/client'
import { launchBrowser, openBarePage } from '../dashboard/browser'
import { createRig, ROOT } from '../rig'
import { median } from '../rig/timing'

const RESTARTS = 3
const REPEATS = 9
const HIDDEN_SECONDS = 10
const VIEWPORT = { width: 1360, height: 860 }

const limit = (name, unit, ours, baseline) => ({ name, unit, ours, baseline, baselineName: 'limit', target: 1 })

async function copyStart(rig, { sessionId, cwd }, messages) {
  const path = join(rig.home, '.claude/projects', encodeCwd(cwd), `${sessionId}.jsonl`)
  const copyId = crypto.randomUUID()
  const [input, lines] = [createReadStream(path), []]
  for await (const line of createInterface(input)) {
    lines.push(line.replaceAll(sessionId, copyId))
    if (JSON.parse(line).message && --messages === 0) break
  }
  input.destroy()
  writeFileSync(join(dirname(path), `${copyId}.jsonl`), `${lines.join('\n')}\n`)
  return copyId
}

const signInLink = async (url) => (await apiClient(url).post('/api/sign-in-links')).body.url

async function signIn(page, url) {
  await page.goto(await signInLink(url))
  await page.getByRole('heading', { name: 'Overview' }).waitFor()
}

async function timeOpening(page, sessionId) {
  await page.evaluate(`location.hash = '#/new'`)
  await page.getByRole('heading', { name: 'New window' }).waitFor()
  return page.evaluate(`(async () => {
    const start = performance.now()
    const frame = () => new Promise(requestAnimationFrame)
    location.hash = '#/s/${sessionId}'
    const isShown = (log) => log?.querySelector('.chat-row')?.checkVisibility({ visibilityProperty: true })
      && log.scrollHeight - log.scrollTop - log.clientHeight < 32
    while (!isShown(document.querySelector('[role=log]'))) await frame()
    await frame()
    return performance.now() - start
  })()`)
}

async function longestTaskWhileScrolling(page) {
  let pages = 0
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Network.enable')
  devtools.on('Network.webSocketFrameSent', ({ response }) => response.payloadData.includes('"before"') && pages++)
  await page.evaluate(`window.tasks = [0]
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: 'longtask' })`)
  await page.mouse.move(VIEWPORT.width / 2, VIEWPORT.height / 2)
  while (pages < 10) await page.mouse.wheel(0, -200)
  return page.evaluate('Math.max(...tasks)')
}

async function measureOverview(rig, url) {
  const peer = await apiClient(url).peer()
  const { windowId } = await peer.openWindow({ cwd: rig.folder() })
  await peer.call('send_message', { windowId, text: 'do:tool Bash {"command":"touch it"}' })
  const { prompt } = await peer.waitFor({ type: 'interactive' })
  const page = await openBarePage(rig, await signInLink(url))
  await page.until(
    `document.querySelector('.xterm')?.textContent.includes('Claude Code') && !!document.querySelector('.prompt')`,
  )
  const scriptBytes = await page.evaluate(`performance.getEntriesByType('resource')
    .filter(({ name }) => name.endsWith('.js') && !name.includes('worker')).reduce((sum, script) => sum + script.encodedBodySize, 0)`)

  await page.send('Performance.enable')
  const cpuSeconds = async () =>
    (await page.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ProcessTime').value
  await peer.call('answer', { promptId: prompt.promptId, decision: 'allow' })
  await peer.call('send_message', { windowId, text: 'do:slow 1000 200' })
  await page.send('Target.createTarget', { url: 'about:blank' })
  await page.until('document.hidden')
  await sleep(HIDDEN_SECONDS * 1000)
  const before = await cpuSeconds()
  await sleep(HIDDEN_SECONDS * 1000)
  const hiddenPercent = (100 * ((await cpuSeconds()) - before)) / HIDDEN_SECONDS
  peer.socket.close()
  return { scriptBytes, hiddenPercent }
}

export default async function benchmark({ scale }) {
  const rig = await createRig()
  const browser = await launchBrowser()
  try {
    const corpus = await promisify(execFile)(process.execPath, [join(ROOT, 'e2e/rig/corpus.mjs'), rig.home, scale])
    const { big, rare } = JSON.parse(corpus.stdout)
    const sessions = { short: await copyStart(rig, big, 20), long: big.sessionId }
    const times = { first: { short: [], long: [] }, again: { short: [], long: [] } }
    const openBoth = async (page, into) => {
      for (const [length, id] of Object.entries(sessions)) into[length].push(await timeOpening(page, id))
    }

    const page = await browser.newPage({ viewport: VIEWPORT })
    let app
    for (let restart = 0; restart < RESTARTS; restart++) {
      await app?.stop()
      app = await rig.start()
      await signIn(page, app.url)
      await timeOpening(page, rare.sessionId)
      await openBoth(page, times.first)
    }
    for (let repeat = 0; repeat < REPEATS; repeat++) await openBoth(page, times.again)
    const longestTask = await longestTaskWhileScrolling(page)
    await page.close()
    const { scriptBytes, hiddenPercent } = await measureOverview(rig, app.url)

    const opening = (when, { short, long }) => ({
      name: `opening the ${big.messages.toLocaleString('en')}-message session, ${when}`,
      unit: 'ms',
      ours: median(long),
      baseline: median(short),
      baselineName: 'a 20-message session',
      target: 2,
    })
    return [
      opening('first time', times.first),
      opening('again', times.again),
      limit('longest long task while scrolling it', 'ms', longestTask, 50),
      limit('CPU of a hidden dashboard while Claude streams', '% of a core', hiddenPercent, 0.5),
      limit('gzipped script of the first page', 'KB', scriptBytes / 1000, 250),
    ]
  } finally {
    await browser.close()
    await rig.close()
  }
}
