// History and search through the HTTP API of `claude-proxy start`, on the corpus of e2e/rig/corpus.mjs.
//
// The baseline is a bare HTTP server that calls the Agent SDK directly, or `grep -rlF`, on the same files, which the
// system has cached. "First time" and "after a restart" are medians over fresh processes that have answered only
// /health; the other timings are medians of repeats. /health is asked in a loop, and its slowest answer counts.
// Memory is the core's resident size, children apart, after one process has built the index, answered every kind of
// request here and run two turns.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { apiClient } from '../api/client'
import { createRig, ROOT } from '../rig'
import { median, repeat, time } from '../rig/timing'

const RESTARTS = 3
const PAGE = 50
/** Each is in most sessions, and is asked for once. */
const COMMON_WORDS =
  `timeout schema migration deploy branch commit refactor handler socket worker render layout database
  deadlock latency`.split(/\s+/)

const SDK_SERVER = `
  import { createServer } from 'node:http'
  import * as sdk from '${pathToFileURL(join(ROOT, 'node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs'))}'
  const routes = {
    health: () => ({ healthy: true }),
    project: async () => [...new Set((await sdk.listSessions()).map(({ cwd }) => cwd))],
    session: async (id) => (await sdk.getSessionMessages(id)).slice(-${PAGE}),
  }
  const server = createServer(async ({ url }, response) => {
    const [, , route, id] = url.split('/')
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await routes[route](id)))
  }).listen(0, '127.0.0.1', () => console.log('running at http://127.0.0.1:' + server.address().port))`

const run = promisify(execFile)

async function typicalOver(inputs, work) {
  const times = []
  for (const input of inputs) times.push(await time(() => work(input)))
  return median(times)
}

const typical = (work, count = 15) => typicalOver(Array(count).fill(), work)

async function slowestHealthDuring(api, work) {
  let [slowest, isDone] = [0, false]
  const working = work().finally(() => {
    isDone = true
  })
  while (!isDone) {
    slowest = Math.max(slowest, await time(() => api.get('/api/health')))
    await sleep(2)
  }
  await working
  return slowest
}

async function getList(api, path, length) {
  const { status, body } = await api.get(path)
  if (body.length !== length) throw new Error(`${path} answered ${status} with ${body.length} items, not ${length}.`)
  return body
}

async function inFreshProcess(start, work) {
  const server = await start()
  const api = apiClient(server.url)
  await api.get('/api/health')
  return work(api, server).finally(() => server.stop())
}

export default async function history({ scale }) {
  const rig = await createRig()
  try {
    const made = await run(process.execPath, [join(ROOT, 'e2e/rig/corpus.mjs'), rig.home, String(scale)])
    await run('sync')
    return await measure(rig, JSON.parse(made.stdout), scale)
  } finally {
    await rig.close()
  }
}

async function measure(rig, corpus, scale) {
  const lastPage = (api) => getList(api, `/api/session/${corpus.big.sessionId}/message?offset=-${PAGE}`, PAGE)
  const projects = (api) => getList(api, '/api/project', corpus.projects.length)
  const grep = (word) => run('grep', ['-rlF', word, join(rig.home, '.claude/projects')], { maxBuffer: 2 ** 26 })

  const inUse = await inFreshProcess(rig.start, async (api, { pid }) => {
    const search = (word, hits) => getList(api, `/api/search?q=${word}&limit=${PAGE}`, hits)
    const isIndexed = async () => (await api.get('/api/search?q=the')).headers['x-index-complete'] === 'true'
    const health = await slowestHealthDuring(api, async () => {
      while (!(await isIndexed())) await sleep(250)
    })
    await lastPage(api)
    await typical(() => projects(api))
    const rare = await typical(() => search(corpus.rare.word, 1))
    const common = await typicalOver(COMMON_WORDS, (word) => search(word, PAGE))
    let sessionId = 'new'
    for (const prompt of ['one', 'two']) {
      const { status, body } = await api.post(`/api/session/${sessionId}/message`, { prompt, cwd: corpus.rare.cwd })
      if (status !== 200) throw new Error(`A turn failed: ${body.error}`)
      sessionId = body.sessionId
    }
    const memory = Number((await run('ps', ['-o', 'rss=', '-p', String(pid)])).stdout) / 1024
    return { health, rare, common, memory }
  })

  async function measureServer(start) {
    const pages = await repeat(RESTARTS, () =>
      inFreshProcess(start, async (api) => {
        const page = time(() => lastPage(api))
        return { health: await slowestHealthDuring(api, () => page), page: await page }
      }),
    )
    const lists = await repeat(RESTARTS, () =>
      inFreshProcess(start, async (api) => ({
        first: await time(() => projects(api)),
        again: await typical(() => projects(api), 5),
      })),
    )
    const of = (results, name) => median(results.map((result) => result[name]))
    return {
      page: of(pages, 'page'),
      health: of(pages, 'health'),
      first: of(lists, 'first'),
      again: of(lists, 'again'),
    }
  }

  const ours = await measureServer(rig.start)
  const sdk = await measureServer(() => rig.serve([process.execPath, '--input-type=module', '-e', SDK_SERVER]))
  const rows = [
    [`Last ${PAGE} messages of the largest session, first time`, ours.page, sdk.page, 'getSessionMessages', 1 / 30],
    ['Slowest /health meanwhile', ours.health, sdk.health, 'during getSessionMessages', 1 / 10],
    ['Slowest /health while indexing', inUse.health, sdk.health, 'during getSessionMessages', 1 / 10],
    ['List projects after a restart', ours.first, sdk.first, 'listSessions', 1 / 6],
    ['List projects again', ours.again, sdk.again, 'listSessions', 1 / 20],
    ['Search, rare word', inUse.rare, await typical(() => grep(corpus.rare.word), 5), 'grep -rlF', 1 / 10],
    ['Search, common word', inUse.common, await typicalOver(COMMON_WORDS, grep), 'grep -rlF', 1 / 10],
    ["The headless core's memory", inUse.memory, 150, 'limit', scale === 1 ? 1 : undefined, 'MiB'],
  ]
  return rows.map(([name, ours, baseline, baselineName, target, unit = 'ms']) => ({
    name,
    unit,
    ours,
    baseline,
    baselineName,
    target,
  }))
}
