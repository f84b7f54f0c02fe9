import { expect, test } from 'vitest'
import { ReplyStream } from './reply-stream'

test('pieces that overtake each other come out in order', () => {
  const replies = new ReplyStream()
  expect([replies.add('m', 1, 'b\n'), replies.add('m', 0, 'a\n'), replies.add('m', 2, 'c')]).toEqual([
    '',
    'a\nb\n',
    'c',
  ])
})

test('a piece that comes after the whole reply is dropped, and the next reply streams', () => {
  const replies = new ReplyStream()
  replies.add('first', 0, 'a\n')
  replies.landed('a\nb')
  replies.landed('never streamed')
  expect([
    replies.add('first', 1, 'b'),
    replies.add('second', 0, 'never streamed'),
    replies.add('third', 0, 'new'),
  ]).toEqual(['', '', 'new'])
})
