// A message through the HTTP API of `claude-proxy start`, until its `done` event.
//
// The baseline is the Agent SDK's `query()` in a bare HTTP server, with the same `claude` and scripted model, until its
// result. The two take turns, with a pause before each in which the last one's process can end and a spare can start.
// "API in use" means that one session has run before. Each figure is a median.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { apiClient } from '../api/client'
import { CLAUDE, createRig, ROOT } from '../rig'
import { serveSdk } from '../rig/sdk-server'
import { median, repeat, time } from '../rig/timing'

const REPEATS = 9
const PAUSE_MS = 700

const QUERY = `async (request, response) => {
    const { prompt, cwd } = JSON.parse(Buffer.concat(await request.toArray()))
    const id = request.url.split('/')[3]
    const options = {
      cwd,
      resume: id === 'new' ? undefined : id,
      pathToClaudeCodeExecutable: ${JSON.stringify(CLAUDE)},
      systemPrompt: { type: 'preset', preset: 'claude_code' },
    }
    const write = (name, data) => response.write('event: ' + name + '\\ndata: ' + JSON.stringify(data) + '\\n\\n')
    for await (const message of sdk.query({ prompt, options })) {
      if (message.type === 'assistant') write('message', message)
      if (message.type === 'result') write('done', { sessionId: message.session_id })
    }
    response.end()
  }`

/** Times a new session and then its next turn. */
async function converse(api, cwd) {
  let sessionId = 'new'
  return repeat(2, async () => {
    await sleep(PAUSE_MS)
    return time(async () => {
      const turn = await api.stream(sessionId, { cwd, prompt: 'hello' })
      sessionId = (await turn.waitFor({ type: 'done' })).data.sessionId
      await turn.waitFor({ type: 'message', data: /echo: hello/ }, { timeout: 0 })
    })
  })
}

export default async function runs({ scale }) {
  const rig = await createRig()
  try {
    execFileSync(process.execPath, [join(ROOT, 'e2e/rig/corpus.mjs'), rig.home, String(scale)])
    execFileSync('sync')
    const ours = apiClient((await rig.start()).url)
    const sdk = apiClient((await serveSdk(rig, QUERY)).url)
    const cwd = rig.folder()
    const round = async () => ({ ours: await converse(ours, cwd), baseline: await converse(sdk, cwd) })
    await round()
    const rounds = await repeat(REPEATS, round)
    return [
      { name: 'New session to done, API in use', baselineName: 'cold query()', target: 1 / 2 },
      { name: 'Next turn to done', baselineName: 'query() with resume', target: 1 / 5 },
    ].map((row, turn) => ({
      ...row,
      unit: 'ms',
      ours: median(rounds.map(({ ours }) => ours[turn])),
      baseline: median(rounds.map(({ baseline }) => baseline[turn])),
    }))
  } finally {
    await rig.close()
  }
}
