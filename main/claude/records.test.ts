import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_BLOCK_BYTES, message as messageSchema } from '../protocol'
import { toEntry } from './entries'
import { capMessage, parseRecord, toMessage } from './records'

const user = (content, fields = {}) => ({ type: 'user', uuid: 'u', message: { content }, ...fields })
const queued = (fields) => ({ type: 'attachment', uuid: 'u', attachment: { type: 'queued_command', ...fields } })
const capped = (block) => capMessage({ id: 'u', role: 'user', timestamp: '', blocks: [block] }).blocks[0]

test.each([
  [user('hello'), undefined, 'hello'],
  [user('<b>bold</b>'), undefined, '<b>bold</b>'],
  [user('see\n<pasted_content id="ab12">\nthis\n</pasted_content id="ab12">'), undefined, 'see\nthis'],
  [queued({ prompt: 'mid-turn' }), undefined, 'mid-turn'],
  [user('<command-name>/model</command-name>\n<command-args>opus</command-args>'), 'command', '/model opus'],
  [user('<bash-input> ls</bash-input>'), 'command', '!ls'],
  [user('<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>'), 'command_output', 'a\nb'],
  [user('<local-command-stdout>\u001b[2mdim\u001b[22m</local-command-stdout>'), 'command_output', 'dim'],
  [user([{ type: 'text', text: '[Request interrupted by user for tool use]' }]), 'interrupt', 'Interrupted'],
  [user('so far', { isCompactSummary: true }), 'compaction', 'so far'],
  [user('API Error', { type: 'assistant', isApiErrorMessage: true }), 'error', 'API Error'],
])('%j is a message', (record, kind, text) => {
  const message = toMessage(record)
  expect([message.kind, message.blocks]).toEqual([kind, [{ type: 'text', text }]])
})

test.each([
  user('reminder', { isMeta: true }),
  user('subagent', { isSidechain: true }),
  user('<task-notification>', { origin: { kind: 'task-notification' } }),
  user('blob', { type: 'api-request-blob' }),
  user('<local-command-stdout></local-command-stdout>'),
  queued({ prompt: '<task-notification>', commandMode: 'task-notification' }),
  { type: 'assistant', uuid: 'u', message: { model: '<synthetic>', content: 'No response requested.' } },
])('%j is none', (record) => expect(toMessage(record)).toBeUndefined())

test('a tool result keeps its text and its images', () => {
  const content = [
    { type: 'text', text: 'seen' },
    { type: 'image', source: { media_type: 'image/png', data: 'AA==' } },
  ]
  expect(toMessage(user([{ type: 'tool_result', tool_use_id: 't', is_error: true, content }])).blocks).toEqual([
    { type: 'tool_result', toolUseId: 't', text: 'seen', isError: true },
    { type: 'image', mediaType: 'image/png', data: 'AA==' },
  ])
})

test('a long block is cut between characters, and a tool call keeps its short fields', () => {
  expect(capped({ type: 'text', text: `a${'😀'.repeat(20_000)}` })).toEqual({
    type: 'text',
    text: `a${'😀'.repeat(MAX_BLOCK_BYTES / 4 - 1)}`,
    truncated: true,
  })
  const { input, truncated } = capped({ type: 'tool_use', input: { file_path: '/a', content: 'x'.repeat(1e5) } })
  expect([input.file_path, input.content.length, truncated]).toEqual(['/a', MAX_BLOCK_BYTES / 2, true])
})

test('no record of any shape throws or gives an invalid message', () => {
  const junk = fc.jsonValue({ maxDepth: 2 })
  const type = fc.constantFrom('text', 'thinking', 'image', 'tool_use', 'tool_result')
  const part = fc.record({ type, text: junk, thinking: junk, source: junk, input: junk, content: junk })
  const record = fc.record({
    type: fc.constantFrom('user', 'assistant', 'system', 'attachment'),
    uuid: fc.constant('u'),
    subtype: fc.constantFrom('local_command', 'compact_boundary'),
    message: fc.oneof(junk, fc.record({ content: fc.oneof(junk, fc.array(fc.oneof(junk, part))) })),
    ...{ attachment: junk, content: junk, timestamp: junk, compactMetadata: junk },
  })
  const property = fc.property(record, (fields) => {
    const parsed = parseRecord(JSON.stringify(fields))
    const message = toMessage(parsed)
    if (message) messageSchema.parse(capMessage(message))
    expect(toEntry(parsed, { start: 0, end: 1 }).isShown).toBe(message !== undefined)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
