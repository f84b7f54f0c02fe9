import { expect, test } from 'vitest'
import { parsePublicUrl } from './config'

test.each([
  ['https://hub.example.com', 'https://hub.example.com'],
  ['hub.example.com', 'https://hub.example.com'],
  ['HTTPS://Hub.Example.com:443/', 'https://hub.example.com'],
  ['https://hub.example.com:8443/agent/#/d/1', 'https://hub.example.com:8443'],
  ['http://[::1]:8004', 'http://[::1]:8004'],
])('PUBLIC_URL=%s', (text, origin) => expect(parsePublicUrl(text)).toBe(origin))

test.each(['wss://hub.example.com', 'https://me:secret@hub.example.com', 'two words', 'https://example.com/hub'])(
  'PUBLIC_URL=%s is refused',
  (text) => expect(() => parsePublicUrl(text)).toThrow('PUBLIC_URL'),
)
