import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { get } from 'node:https'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import which from 'which'
import { send, signIn, startDevice, test } from './browser'
import { makeCertificate } from './certificate'
import { HUB_TOKEN, readEvents, startHub } from './rig'

const caddy = which.sync('caddy', { nothrow: true })

test.skip(!caddy && !process.env.CI, 'It needs Caddy: `brew install caddy` or `sudo apt install caddy`.')
test.use({ ignoreHTTPSErrors: true })

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** The site block of docs/hub.md, on loopback, with a certificate of its own and nothing that calls out. */
async function startCaddy(rig, { port, upstream, certPath, keyPath }) {
  const config = join(rig.home, 'Caddyfile')
  writeFileSync(
    config,
    `{
      admin off
      auto_https off
      ocsp_stapling off
      servers {
        protocols h1 h2
      }
    }
    https://localhost:${port} {
      bind 127.0.0.1
      tls ${certPath} ${keyPath}
      reverse_proxy ${upstream}
    }`,
  )
  const child = spawn(caddy, ['run', '--config', config, '--adapter', 'caddyfile'], { env: rig.env })
  const exited = once(child, 'exit')
  rig.onClose(() => child.kill('SIGKILL') && exited)
  let output = ''
  child.stderr.on('data', (data) => {
    output += data
  })
  await expect.poll(() => output).toContain('serving initial configuration')
}

test('behind Caddy with TLS: the page, both WebSockets, SSE and an attachment', async ({ page, newRig }) => {
  const rig = await newRig()
  const port = await freePort()
  const publicUrl = `https://localhost:${port}`
  const certificate = makeCertificate(rig.home)
  const hub = await startHub(rig, { env: { PUBLIC_URL: publicUrl } })
  await startCaddy(rig, { ...certificate, port, upstream: new URL(hub.url).host })

  const device = await startDevice(rig, hub, 'laptop', { NODE_EXTRA_CA_CERTS: certificate.certPath })
  expect(device.connectionString).toContain(`wss://localhost:${port}/api/gateway`)
  await signIn(page, hub)
  expect(page.url()).toContain(publicUrl)
  await page.getByRole('link', { name: 'New window' }).click()

  const options = { ca: certificate.cert, family: 4, headers: { authorization: `Bearer ${HUB_TOKEN}` } }
  const [response] = await once(get(`${publicUrl}/api/devices/${device.id}/events`, options), 'response')
  expect(response.headers.server).toBe('Caddy')
  const stream = readEvents(response)

  await page.getByLabel('Folder', { exact: true }).fill(rig.folder())
  await page.getByRole('button', { name: 'Start Claude' }).click()
  const file = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Fetched over TLS') }
  await page.locator('input[type=file]').setInputFiles(file)
  await expect(page.getByRole('button', { name: 'Remove notes.txt' })).toBeVisible()
  await send(page, 'through the proxy')

  await expect(page.getByText(/echo: .*through the proxy/s)).toBeVisible()
  await stream.waitFor({ sseName: 'message', message: { role: 'assistant', blocks: /through the proxy/ } })
  expect(readFileSync(/\/\S*notes\.txt/.exec(rig.prompts()[0])[0], 'utf8')).toBe('Fetched over TLS')
})
