import { expect, test } from 'vitest'
import { initialState, reduce } from './state'

const windowId = 'w'
const delta = (text) => ({ type: 'message_delta', windowId, text })
const said = (block) => ({ type: 'message', windowId, message: { role: 'assistant', blocks: [block] } })
const replyAfter = (...events) => events.reduce(reduce, initialState).replies[windowId]

test('a reply from the transcript replaces its stream, whole or not', () => {
  expect(replyAfter(delta('one\n'), delta('two'), said({ type: 'text', text: 'one\ntwo' }))).toBe('')
  expect(replyAfter(delta('one\n'), said({ type: 'text', text: 'one\ntwo' }))).toBe('')
})

test('a transcript that lags leaves the next reply streaming', () => {
  const late = [
    said({ type: 'thinking', text: 'Hm.' }),
    said({ type: 'text', text: 'First.' }),
    said({ type: 'tool_use' }),
  ]
  expect(replyAfter(delta('First.'), delta('Second'), ...late)).toBe('Second')
})

test('a repeated answer does not bring back a closed window', () => {
  const ready = { type: 'window_ready', windowId }
  const events = [ready, { type: 'window_closed', windowId }, { ...ready, replyTo: 'old' }]
  expect(events.reduce(reduce, initialState).windows).toEqual([])
})
