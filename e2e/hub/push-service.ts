import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { buffer } from 'node:stream/consumers'
import { Peer } from '../rig'
import { makeCertificate } from './certificate'

/** RFC 8291, written apart from the library that the hub encrypts with. */
function decrypt(body, browserKey, auth) {
  const derive = (key, salt, info, length) => Buffer.from(hkdfSync('sha256', key, salt, info, length))
  const salt = body.subarray(0, 16)
  const senderKey = body.subarray(21, 21 + body[20])
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), browserKey.getPublicKey(), senderKey])
  const secret = derive(browserKey.computeSecret(senderKey), auth, info, 32)
  const decipher = createDecipheriv(
    'aes-128-gcm',
    derive(secret, salt, 'Content-Encoding: aes128gcm\0', 16),
    derive(secret, salt, 'Content-Encoding: nonce\0', 12),
  ).setAuthTag(body.subarray(-16))
  const padded = Buffer.concat([decipher.update(body.subarray(21 + body[20], -16)), decipher.final()])
  return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString())
}

/** RFC 8292: the key that signed the request, if its signature is good. */
function signerOf(authorization) {
  const [, signed, signature, signer] = /^vapid t=(.+)\.(.+), k=(.+)$/.exec(authorization)
  const point = Buffer.from(signer, 'base64url')
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'))
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } })
  const options = { key, dsaEncoding: 'ieee-p1363' }
  return verify('sha256', Buffer.from(signed), options, Buffer.from(signature, 'base64url')) && signer
}

/** A push service on loopback. Its events are what it decrypts. `env` makes a hub trust it. */
export async function startPushService(rig) {
  const { cert, key, certPath } = makeCertificate(rig.home)
  const browserKey = createECDH('prime256v1')
  const auth = randomBytes(16)
  const keys = { p256dh: browserKey.generateKeys('base64url'), auth: auth.toString('base64url') }
  const service = new Peer()
  const server = createServer({ cert, key }, async (request, response) => {
    const to = request.url.slice(1)
    const message = decrypt(await buffer(request), browserKey, auth)
    response.writeHead(to === 'gone' ? 410 : 201).end()
    service.events.push({ ...message, to, signer: signerOf(request.headers.authorization) })
    service.emit('event', service.events.at(-1))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  rig.onClose(() => server.close())
  return Object.assign(service, {
    env: { NODE_EXTRA_CA_CERTS: certPath },
    subscription: (name) => ({ endpoint: `https://127.0.0.1:${server.address().port}/${name}`, keys }),
  })
}
