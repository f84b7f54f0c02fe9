import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isAllowedHost, isAllowedOrigin } from './hosts'

const listed = [' "Laptop.Example" ', 'http://localhost:5173/app', 'proxy.example:8443', 'fd00::1', 'not a host']

test.each([
  ['localhost:8003', true],
  ['LOCALHOST', true],
  ['[::1]:8003', true],
  ['192.0.2.7:8003', true],
  ['laptop.example:8003', true],
  ['[fd00::1]:8003', true],
  ['192.0.2.8:8003', false],
  ['127.other.example', false],
  ['localhost.other.example', false],
  ['other.example@localhost', false],
  ['', false],
])('Host %s: %s', (host, isAllowed) => {
  expect(isAllowedHost(host, '::ffff:192.0.2.7', listed)).toBe(isAllowed)
})

test.each([
  ['http://localhost:8003', true],
  ['http://localhost:5173', true],
  ['https://laptop.example', true],
  ['https://proxy.example:8443', true],
  ['https://proxy.example', false],
  ['http://laptop.example:3000', false],
  ['http://localhost:3000', false],
  ['file://', false],
  ['null', false],
])('Origin %s: %s', (origin, isAllowed) => {
  expect(isAllowedOrigin(origin, 'localhost:8003', listed)).toBe(isAllowed)
})

test('nothing put before a foreign name makes it allowed', () => {
  const prefix = fc.string({ unit: fc.constantFrom('localhost', '127.0.0.1', ':8003', '.', '@', '[::1]', '-') })
  const isRefused = (start) =>
    !isAllowedHost(`${start}.other.example`, '127.0.0.1', listed) &&
    !isAllowedOrigin(`http://${start}.other.example`, 'localhost:8003', listed)
  fc.assert(fc.property(prefix, isRefused), { seed: 1 })
})
