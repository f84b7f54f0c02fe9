import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from '@playwright/test'
import { API_TOKEN, ROOT } from '../rig'

/** Runs a build tool, which unlike the product needs the developer's own environment. */
export const runTool = (program, args, cwd = ROOT) => promisify(execFile)(program, args, { cwd, maxBuffer: Infinity })

/** Uses each part that a package can lose: a window, node-pty, the Agent SDK, SQLite in its worker, and static files. */
export async function runMainJob(rig, backend, url) {
  const cwd = rig.folder('my proj_a.b/проект')
  await backend.waitFor({ type: 'sync_state', hello: true })

  await test.step('a window', async () => {
    const { windowId } = await backend.openWindow({ cwd })
    await backend.call('send_message', { windowId, text: 'marmalade' })
    await backend.waitFor({ type: 'message', windowId, message: /echo: marmalade/ })
    await backend.waitFor({ type: 'status_line', windowId, project: 'проект' })
  })

  await test.step('a shell', async () => {
    const streamId = 'shell'
    await backend.call('open_shell', { streamId, cwd, cols: 80, rows: 24 })
    await backend.call('terminal_input', { streamId, data: 'echo "answer $((6 * 7))"\r' })
    const output = () => backend.all({ type: 'terminal_output', streamId }).map(({ data }) => data)
    await expect.poll(() => output().join('')).toContain('answer 42')
  })

  await test.step('an API run', async () => {
    const response = await fetch(`${url}/api/session/new/message`, {
      method: 'POST',
      headers: { authorization: `Bearer ${API_TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify({ cwd, prompt: 'quince' }),
    })
    expect(await response.text()).toContain('echo: quince')
  })

  await test.step('search', async () => {
    for (const query of ['marmalade', 'quince']) {
      await expect.poll(async () => (await backend.call('search', { query })).hits[0]?.snippet).toContain(query)
    }
  })

  await test.step('the web page and Swagger UI', async () => {
    const [, script] = (await (await fetch(url)).text()).match(/<script[^>]* src="\.\/([^"]+)"/)
    for (const path of [script, 'docs/static/swagger-ui-bundle.js']) {
      expect((await fetch(`${url}/${path}`)).headers.get('content-type')).toContain('javascript')
    }
  })
}
