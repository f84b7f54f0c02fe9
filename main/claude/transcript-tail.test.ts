import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { TranscriptTail } from './transcript-tail'

const folder = mkdtempSync(join(tmpdir(), 'tail-'))
afterAll(() => rmSync(folder, { recursive: true }))

function follow(path) {
  const seen = []
  const tail = new TranscriptTail(
    path,
    0,
    ({ records }) => seen.push(...records.map(({ record }) => record.text)),
    expect.unreachable,
  )
  return { seen, tail }
}

test('each record is read once, wherever the writes are cut', () => {
  let run = 0
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 5 }),
      fc.integer({ min: 1, max: 9 }),
      (texts, step) => {
        const path = join(folder, `${run++}.jsonl`)
        const { seen, tail } = follow(path)
        const bytes = Buffer.from(texts.map((text) => `${JSON.stringify({ text })}\r\n{corrupt\n`).join(''))
        for (let at = 0; at < bytes.length; at += step) {
          appendFileSync(path, bytes.subarray(at, at + step))
          tail.check()
        }
        tail.close()
        expect(seen).toEqual(texts)
      },
    ),
    { seed: 1, numRuns: 50 },
  )
})

test('a file whose folders do not exist yet is found, and a long line is read whole', async () => {
  const path = join(folder, 'projects', 'app', 'new.jsonl')
  const { seen, tail } = follow(path)
  tail.check()
  mkdirSync(dirname(path), { recursive: true })
  appendFileSync(path, `{"text":"${'x'.repeat(3_000_000)}"}\n{"text":"next"}\n`)
  await expect.poll(() => seen.map((text) => text.length), { timeout: 10_000 }).toEqual([3_000_000, 4])
  tail.close()
})
