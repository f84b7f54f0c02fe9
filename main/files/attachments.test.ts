import { once } from 'node:events'
import fs from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { attachmentsDir, fetchAttachment, safeName, storeUpload } from './attachments'
import { download } from './download'

const PNG = Buffer.from('89504e470d0a1a0a0000000d', 'hex')
const SIGNATURE = '?X-Amz-Signature=s3cret'

const ROUTES = {
  '/image': (response) => response.end(PNG),
  '/text': (response) => response.end('hello'),
  '/moved': (response) => response.writeHead(302, { location: `/text${SIGNATURE}` }).end(),
  '/loop': (response) => response.writeHead(302, { location: '/loop' }).end(),
  '/elsewhere': (response) => response.writeHead(302, { location: `ftp://127.0.0.1/${SIGNATURE}` }).end(),
  '/expired': (response) => response.writeHead(403).end(),
  '/announced': (response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write('x'),
  '/endless': (response) => Readable.from(Array(200).fill(Buffer.alloc(2 ** 20))).pipe(response),
  '/cut': (response) => response.writeHead(200, { 'content-length': 9 }).write('x', () => response.destroy()),
  '/stalls': (response) => response.write('x'),
  '/silent': () => {},
}

let host
let server
let origin
let requests

beforeEach(async () => {
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) vi.stubEnv(name, '')
  host = { stateDir: fs.mkdtempSync(join(tmpdir(), 'attachments-')) }
  requests = []
  server = createServer((request, response) => {
    requests.push(request)
    ROUTES[new URL(request.url, origin).pathname](response)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  origin = `http://127.0.0.1:${server.address().port}`
})

afterEach(() => {
  vi.unstubAllEnvs()
  server.close().closeAllConnections()
  fs.rmSync(host.stateDir, { recursive: true })
})

test('a download follows redirects, carries no credentials and gets a safe name', async () => {
  const file = await fetchAttachment(host, { url: `${origin}/moved`, name: '../my "notes".png' })
  expect([basename(file.path), file.isImage, fs.readFileSync(file.path, 'utf8')]).toEqual([
    'my_notes_.png',
    false,
    'hello',
  ])
  expect(requests.map(({ headers }) => Object.keys(headers))).toEqual(Array(2).fill(['host', 'connection']))
})

test('an image is known by its bytes, and gets their extension', async () => {
  const file = await fetchAttachment(host, { url: `${origin}/image`, name: '' })
  expect([basename(file.path), file.isImage]).toEqual(['image.png', true])
})

test.each([
  ['/expired', /answered 403; the link may have expired/],
  ['/loop', /redirects too often/],
  ['/elsewhere', /"ftp:" not supported/],
  ['/announced', /larger than 100 MB/],
  ['/endless', /larger than 100 MB/],
  ['/cut', /connection was cut/],
])('%s fails with its cause, without its signature, and leaves nothing', async (path, cause) => {
  const error = await fetchAttachment(host, { url: origin + path + SIGNATURE, name: 'a' }).catch((error) => error)
  expect(error).toMatchObject({ code: 'download_failed', message: expect.stringMatching(cause) })
  expect(error.message).not.toContain('s3cret')
  expect(fs.readdirSync(attachmentsDir(host))).toEqual([])
})

test.each(['/stalls', '/silent'])('%s is given up, or cancelled', async (path) => {
  const [url, target] = [new URL(path, origin), join(host.stateDir, 'file')]
  await expect(download(url, target, undefined, 100)).rejects.toThrow('nothing arrived')
  await expect(download(url, target, AbortSignal.timeout(100))).rejects.toThrow('cancelled')
})

test('HTTPS_PROXY and HTTP_PROXY are used', async () => {
  vi.stubEnv('HTTPS_PROXY', origin).stubEnv('HTTP_PROXY', origin)
  const tunnels = []
  server.on('connect', (request, socket) => {
    tunnels.push(request.url)
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
  })
  const secure = origin.replace('http', 'https')
  await expect(fetchAttachment(host, { url: `${secure}/text`, name: 'a' })).rejects.toThrow('407')
  expect(tunnels).toEqual([new URL(origin).host])
  await fetchAttachment(host, { url: `${origin}/text`, name: 'a' })
  expect(requests.map(({ url }) => url)).toEqual([`${origin}/text`])
})

test('an upload is found by its url, and no other local file is', async () => {
  const upload = await storeUpload(host, 'Снимок экрана.PNG', PNG.toString('base64'))
  const file = await fetchAttachment(host, upload)
  expect([basename(file.path), file.isImage, fs.readFileSync(file.path)]).toEqual(['Снимок_экрана.PNG', true, PNG])
  for (const url of [`file://${file.path}`, file.path, 'upload:..', `upload:${'0'.repeat(24)}`]) {
    await expect(fetchAttachment(host, { url, name: 'a' })).rejects.toMatchObject({ code: 'download_failed' })
  }
  await expect(storeUpload(host, 'a', 'data:image/png;base64,AA==')).rejects.toMatchObject({ code: 'bad_request' })
})

test('any name becomes one plain path segment', () => {
  const unit = fc.oneof(fc.constantFrom(...'./\\- "\'\n\0𠀀'), fc.string({ unit: 'binary', maxLength: 1 }))
  const property = fc.property(fc.string({ unit, maxLength: 300, size: 'max' }), (name) => {
    expect(safeName(name)).toMatch(/^[^.\-\s/\\"'\0][^\s/\\"'\0]*$/)
    expect(Buffer.byteLength(safeName(name))).toBeLessThan(250)
  })
  fc.assert(property, { seed: 1 })
})
