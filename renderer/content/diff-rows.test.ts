import { createPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { rowsOfEdit, rowsOfPatch } from './diff-rows'

const lines = fc.array(fc.constantFrom('a', 'b', '-- c', '++ d', ' ', '@@', '\\'), { minLength: 1, maxLength: 30 })

test('each numbered row of a patch is that line of its file', () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      for (const { kind, text, number } of rowsOfPatch(createPatch('f', before.join('\n'), after.join('\n')))) {
        if (kind !== 'gap') expect((kind === 'removed' ? before : after)[number - 1]).toBe(text)
      }
    }),
    { seed: 1 },
  )
})

test('an edit accounts for every line that it adds or removes', () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const count = (kind) => rowsOfEdit(before.join('\n'), after.join('\n')).filter((row) => row.kind === kind).length
      expect(count('added') - count('removed')).toBe(after.length - before.length)
    }),
    { seed: 1 },
  )
})

test('a patch that was cut short still shows', () => {
  expect(rowsOfPatch('--- a\n+++ b\n@@ -1,9 +1,9 @@\n-old\n+new\n?')).toContainEqual({ kind: 'added', text: 'new' })
})
