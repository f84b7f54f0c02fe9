// npm run soak -- [--messages 1000] [--windows 5] [--seed 1] [--hub]
// Sends messages to real windows while faults strike at random, then counts against the transcripts and the
// model's requests. The seed fixes the messages and the order of faults; timing is the machine's.
import { setTimeout as delay } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { createRig } from '../rig'
import { audit } from './audit'
import { directRoute } from './direct'
import { Driver } from './driver'
import { hubRoute } from './hub'
import { seeded } from './random'

/** With no progress for this long, the run is stuck. */
const STUCK_MS = 180_000

const { values } = parseArgs({
  options: {
    messages: { type: 'string', default: '1000' },
    windows: { type: 'string', default: '5' },
    seed: { type: 'string', default: '1' },
    hub: { type: 'boolean' },
  },
})
const [messageCount, windowCount, seed] = [values.messages, values.windows, values.seed].map(Number)

/** The newest request of each window's conversation holds all that the model was told in it. */
const lastRequests = new Map()
const rig = await createRig({
  reply(body) {
    rig.requests.length = 0
    const window = body.tools?.length && /<<(\d+):\d+>>/.exec(JSON.stringify(body.messages))?.[1]
    if (window) lastRequests.set(Number(window), body)
  },
})

try {
  const random = seeded(seed)
  const route = await (values.hub ? hubRoute : directRoute)(rig, random)
  let app = await rig.start({ env: route.env })
  const driver = new Driver(route, rig)
  await driver.openWindows(windowCount)

  const faults = {
    ...route.faults,
    async 'app killed'() {
      await app.stop('SIGKILL')
      await delay(random.below(1500))
      app = await rig.start({ env: route.env })
    },
    async 'app frozen'() {
      app.child.kill('SIGSTOP')
      await delay(random.below(3000))
      app.child.kill('SIGCONT')
    },
    'dialog opened': () => driver.openDialog(random),
  }
  const struck = Object.fromEntries(Object.keys(faults).map((name) => [name, 0]))
  const started = Date.now()
  let isDone = false
  const conversing = driver.converse(messageCount, seed).then(() => {
    isDone = true
  })
  while (!isDone && Date.now() - driver.progressAt < STUCK_MS) {
    // Each kind comes once a round, so that a short run meets them all.
    for (const name of random.shuffled(Object.keys(faults))) {
      await Promise.race([conversing, delay(500 + random.below(3000))])
      if (isDone) break
      await faults[name]()
      struck[name]++
    }
    console.log(`${driver.ended} of ${messageCount} messages, ${Math.round((Date.now() - started) / 1000)} s`)
  }
  const isSettled = isDone && (await driver.settle(STUCK_MS))

  const counts = { ...audit(rig, driver, lastRequests), ...(await route.audit?.(driver)) }
  console.table({
    messages: driver.sent.length,
    windows: windowCount,
    seed,
    ...struck,
    'prompts answered': driver.answered,
    ...counts,
  })
  if (!isSettled) console.log(`The run got stuck.\n${await driver.describeWindows()}`)
  process.exitCode = isSettled && Object.values(counts).every((count) => count === 0) ? 0 : 1
} finally {
  await rig.close()
}
process.exit()
