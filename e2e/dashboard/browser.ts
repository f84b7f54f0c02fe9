import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { chromium, expect } from '@playwright/test'
import { WebSocket } from 'ws'
import config from '../../playwright.config'
import { Peer } from '../rig'

/** The browser that the tests use. */
export const launchBrowser = () => chromium.launch(config.use.launchOptions)

/** A page that can be hidden, which Playwright's never are. It is driven over the bare DevTools protocol. */
export async function openBarePage(rig, url) {
  const flags = ['--headless', '--no-sandbox', '--use-mock-keychain', '--disable-background-networking']
  const child = spawn(
    config.use.launchOptions.executablePath ?? chromium.executablePath(),
    [...flags, '--remote-debugging-port=0', `--user-data-dir=${join(rig.home, 'chromium')}`, url],
    { env: rig.env, stdio: ['ignore', 'ignore', 'pipe'] },
  )
  const exited = once(child, 'exit')
  rig.onClose(() => child.kill() && exited)
  const host = await new Promise((resolve) =>
    createInterface(child.stderr).on('line', (line) => line.includes('ws://') && resolve(line.split('/')[2])),
  )
  const findPage = async () => (await (await fetch(`http://${host}/json`)).json()).find(({ type }) => type === 'page')
  await expect.poll(findPage, { timeout: 60_000 }).toBeTruthy()
  const socket = new WebSocket((await findPage()).webSocketDebuggerUrl)
  await once(socket, 'open')
  const peer = new Peer().attach(socket)
  let id = 0
  async function send(method, params) {
    socket.send(JSON.stringify({ id: ++id, method, params }))
    return (await peer.waitFor({ id })).result
  }
  const evaluate = async (expression) => (await send('Runtime.evaluate', { expression }))?.result.value
  return {
    send,
    evaluate,
    until: (expression) => expect.poll(() => evaluate(expression), { timeout: 60_000 }).toBeTruthy(),
  }
}
