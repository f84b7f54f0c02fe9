import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withOurHooks, withoutOurHooks } from './global-hooks'
import { GLOBAL_EVENTS } from './hooks'

const group = fc.record({ hooks: fc.array(fc.record({ command: fc.string() }), { minLength: 1, maxLength: 2 }) })
const hooks = fc.dictionary(
  fc.constantFrom('SessionStart', 'Stop', 'PreCompact'),
  fc.array(group, { minLength: 1, maxLength: 2 }),
  { minKeys: 1 },
)
const settings = fc.record({ model: fc.string(), hooks, env: fc.constant({ A: '1' }) }, { requiredKeys: [] })
const file = fc
  .tuple(settings, fc.constantFrom('', '  ', '    ', '\t'), fc.constantFrom('\n', '\r\n'))
  .map(([value, indent, eol]) => `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', eol))

test('installing adds one entry per event, a second time changes nothing, and uninstalling gives back every byte', () => {
  fc.assert(
    fc.property(file, (original) => {
      const installed = withOurHooks(original, "/home/o'brien/state")
      const [before, after] = [JSON.parse(original), JSON.parse(installed)]
      for (const event of GLOBAL_EVENTS) expect(after.hooks[event].slice(0, -1)).toEqual(before.hooks?.[event] ?? [])
      expect(withOurHooks(installed, "/home/o'brien/state")).toBe(installed)
      expect(withoutOurHooks(withOurHooks(installed, '/moved'))).toBe(original)
    }),
    { seed: 1, numRuns: 150 },
  )
})

test("another tool's hook in our group stays", () => {
  const settings = JSON.parse(withOurHooks('{}', '/state'))
  settings.hooks.Stop[0].hooks.push({ command: 'theirs' })
  expect(JSON.parse(withoutOurHooks(JSON.stringify(settings)))).toEqual({
    hooks: { Stop: [{ hooks: [{ command: 'theirs' }] }] },
  })
})
