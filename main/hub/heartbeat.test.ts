import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { dropWhenSilent } from './heartbeat'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

function watch(isExcused) {
  const [socket, wire] = [{ on() {}, ping() {}, terminate: vi.fn() }, { bytesRead: 0 }]
  dropWhenSilent(socket, wire, isExcused)
  return { socket, wire }
}

test('a trickle of bytes keeps a link, and 30 seconds of silence end it', () => {
  const { socket, wire } = watch()
  for (; wire.bytesRead < 10; wire.bytesRead++) vi.advanceTimersByTime(15_000)
  expect(socket.terminate).not.toHaveBeenCalled()
  vi.advanceTimersByTime(30_000)
  expect(socket.terminate).toHaveBeenCalled()
})

test('an excused silence does not count', () => {
  const { socket } = watch(() => true)
  vi.advanceTimersByTime(120_000)
  expect(socket.terminate).not.toHaveBeenCalled()
})
