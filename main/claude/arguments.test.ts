import { expect, test } from 'vitest'
import { readArguments } from './arguments'

test('a revival keeps the options, and drops the prompt and the choice of session', () => {
  const args = [
    '--verbose',
    'fix the bug',
    '--model',
    'haiku',
    '-c',
    '--disallowedTools',
    'Bash',
    'Edit',
    '-w',
    'x',
    '--effort=low',
  ]
  expect(readArguments(args)).toMatchObject({
    picksSession: true,
    lasting: ['--verbose', '--model=haiku', '--disallowedTools', 'Bash', 'Edit', '--effort=low'],
  })
  expect(readArguments(['--model', 'haiku', 'a prompt', '--', '--not-a-flag']).lasting).toEqual(['--model=haiku'])
})

test('the first launch gets the arguments as they were given, but for --settings', () => {
  const args = ['--add-dir', 'a', '--settings', 's.json', '--some-new-switch', 'a prompt']
  expect(readArguments(args)).toMatchObject({
    settings: 's.json',
    args: ['--add-dir', 'a', '--some-new-switch', 'a prompt'],
  })
})

test('a resumed session is known, unless it is forked', () => {
  const id = '11111111-1111-4111-8111-111111111111'
  expect(readArguments(['-r', id]).resumes).toBe(id)
  expect(readArguments(['-r', id, '--fork-session']).resumes).toBeUndefined()
})
