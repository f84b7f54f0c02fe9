import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { looksBusy, readScreen } from './screen'
import { fromFooter, fromStatusJson } from './status-line'

const folder = join(import.meta.dirname, 'screens')

describe.each(readdirSync(folder))('the screens of %s', (file) => {
  const captures = JSON.parse(readFileSync(join(folder, file), 'utf8'))
  const read = (name) => readScreen(captures[name].lines, captures[name].cursor)

  test('the prompt box is told from its placeholder and its hints', () => {
    expect(read('empty').input).toMatchObject({ text: '', isEmpty: true })
    expect(read('busy with a placeholder').input).toMatchObject({ text: '', isEmpty: true })
    expect(read('hint').input).toMatchObject({ text: '/clear', isEmpty: false })
    expect(read('shell draft').input).toMatchObject({ text: '!ls', isEmpty: false })
    expect([looksBusy(read('empty')), looksBusy(read('busy with a placeholder'))]).toEqual([false, true])
    expect(fromFooter(read('empty').footer)).toEqual({ permissionMode: 'default' })
  })

  test('a reply that looks like a dialog is not one', () => {
    expect(read('reply that looks like a dialog').dialog).toBeUndefined()
  })

  test('dialogs have their title and options, and no prompt box', () => {
    expect(read('trust').dialog).toMatchObject({
      title: 'Trust this folder?',
      options: ['No, exit', 'Yes, I trust this folder'],
      selected: 0,
    })
    expect(read('permission').dialog).toMatchObject({ title: 'Bash command', selected: 0 })
    expect(read('permission').dialog.options).toEqual(['Yes', expect.any(String), expect.any(String), 'No'])
    expect(read('model').dialog.options.map((option) => option.split(' ')[0])).toEqual([
      'Default',
      'Opus',
      'Fable',
      'Sonnet',
      'Haiku',
    ])
    expect(read('login').dialog.options.length).toBeGreaterThan(1)
    expect(read('cost').dialog).toMatchObject({ options: [], text: expect.stringContaining('Estimated cost') })
    for (const name of ['trust', 'permission', 'model', 'login', 'cost']) expect(read(name).input).toBeUndefined()
  })
})

test('an option that wraps is read whole, and a description under one is left out', () => {
  const lines = [
    '─'.repeat(50),
    ' Proceed?',
    ' ❯ 1. Yes',
    '      once',
    '   2. Yes, and do not ask again for touch a, and',
    '      touch b',
    '   3. No',
  ]
  expect(readScreen(lines, { x: 1, y: 2 }).dialog.options).toEqual([
    'Yes',
    'Yes, and do not ask again for touch a, and touch b',
    'No',
  ])
})

test('any screen is read as at most one of a prompt box and a dialog', () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom('', '─────', '▔▔▔▔', '❯ ', ' ❯ 1. Yes', '   2. No', ' ❯ a', '   b', 'esc to cancel'),
  )
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12 }), fc.nat(5), fc.nat(12), (lines, x, y) => {
      const { input, dialog } = readScreen(lines, { x, y })
      expect(input && dialog).toBeUndefined()
      if (dialog?.options.length) expect(dialog.options[dialog.selected]).toBeTypeOf('string')
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test("claude-cli-proxy's status line is read from the screen", () => {
  const footer = [
    'agent_dev │ session: 24% │ week: 3%',
    'Opus 4.6 (1M context) │ Ctx: 2%',
    '⏵⏵ bypass permissions on (shift+tab to cycle)',
  ]
  expect(fromFooter(footer)).toEqual({
    project: 'agent_dev',
    model: 'Opus 4.6 (1M context)',
    contextPercent: 2,
    sessionPercent: 24,
    weekPercent: 3,
    permissionMode: 'bypassPermissions',
  })
})

test('the status JSON gives plan usage, and a field of another shape costs only that field', () => {
  const rate_limits = {
    five_hour: { used_percentage: 24, resets_at: 1_800_000_000 },
    seven_day: { used_percentage: 3 },
  }
  expect(fromStatusJson({ rate_limits, model: 'renamed', context_window: { used_percentage: null } })).toEqual({
    sessionPercent: 24,
    sessionResetsAt: 1_800_000_000_000,
    weekPercent: 3,
  })
  expect(fromStatusJson(null)).toEqual({})
})
