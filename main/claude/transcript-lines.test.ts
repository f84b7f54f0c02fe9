import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { readLines } from './transcript-lines'

test('lines of any length come whole, with their offsets', () => {
  const folder = mkdtempSync(join(tmpdir(), 'lines-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'file')
  const length = fc.oneof(fc.nat(40), fc.integer({ min: 65_530, max: 65_540 }), fc.nat(300_000))
  const property = fc.property(fc.array(length, { minLength: 1 }), (lengths) => {
    const written = lengths.map((length, index) => String(index % 10).repeat(length))
    const text = written.join('\n')
    writeFileSync(path, text)
    const lines = Array.from(readLines(path, 0, text.length), (line) => ({ ...line, text: line.bytes.toString() }))
    expect(lines.map((line) => line.text)).toEqual(written.at(-1) ? written : written.slice(0, -1))
    for (const line of lines) expect(text.slice(line.start, line.end)).toBe(line.text + (line.isEnded ? '\n' : ''))
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})
