import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ControlParser } from './parser'

const escapeByte = (byte) =>
  byte < 0x20 || byte === 0x5c ? [...Buffer.from(`\\${byte.toString(8).padStart(3, '0')}`)] : byte
const output = fc.record({ paneId: fc.nat(20).map((n) => `%${n}`), bytes: fc.uint8Array().map((bytes) => [...bytes]) })
const line = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('%end 1 2 1', '%output %1 x', '%begin 5 5 1', '%exit'),
)
const reply = fc.record({ lines: fc.array(line), failed: fc.boolean(), requested: fc.boolean() })
const notification = fc.record({ name: fc.constantFrom('%window-close', '%unheard-of') })

function encode(item) {
  if (item.name) return Buffer.from(`${item.name} @1\n`)
  if (item.bytes)
    return Buffer.from([...Buffer.from(`%output ${item.paneId} `), ...item.bytes.flatMap(escapeByte), 0x0a])
  const guard = `1700000000 99 ${Number(item.requested)}`
  return Buffer.from([`%begin ${guard}`, ...item.lines, `${item.failed ? '%error' : '%end'} ${guard}\n`].join('\n'))
}

test('a stream reads the same wherever it is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(output, reply, notification)), fc.integer({ min: 1, max: 40 }), (items, step) => {
      const seen = []
      const parser = new ControlParser({
        reply: (found) => seen.push(found),
        output: (paneId, bytes) => seen.push({ paneId, bytes: [...bytes] }),
        notification: (name) => seen.push({ name }),
      })
      const stream = Buffer.concat(items.map(encode))
      for (let at = 0; at < stream.length; at += step) parser.push(stream.subarray(at, at + step))
      expect(seen).toEqual(items)
    }),
    { seed: 1, numRuns: 300 },
  )
})
