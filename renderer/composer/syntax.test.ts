import fc from 'fast-check'
import { expect, test } from 'vitest'
import { kindOf, mention, triggerOf } from './syntax'

test.each([
  ['/clear', 'slash'],
  ['/compact keep the plan', 'slash'],
  ['/plugin:review 12', 'slash'],
  ['!ls -la', 'shell'],
  ['/usr/bin/env is missing', 'prose'],
  ['/index.html is blank', 'prose'],
  [' !important', 'prose'],
  ['![a chart](chart.png) is wrong', 'prose'],
  ['!', 'prose'],
])('%j is %s', (text, kind) => expect(kindOf(text)).toBe(kind))

test('finds what is being completed', () => {
  expect(triggerOf('see @src/a')).toEqual({ kind: 'file', query: 'src/a', start: 4 })
  expect(triggerOf('/com')).toEqual({ kind: 'command', query: 'com', start: 0 })
  expect(triggerOf('/model son')).toEqual({ kind: 'model', query: 'son', start: 0 })
  expect(triggerOf('write to me@example.com')).toBeUndefined()
  expect(mention('my notes.md')).toBe('@"my notes.md" ')
})

test('a file completion replaces its own word and nothing else', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('@', ' ', '\n', 'a', '/', 'я') }), (text) => {
      const trigger = triggerOf(text)
      if (trigger?.kind === 'file') expect(text.slice(trigger.start)).toBe(`@${trigger.query}`)
    }),
    { seed: 1 },
  )
})
