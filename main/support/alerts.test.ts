import { expect, test } from 'vitest'
import { shorten } from './activities'
import { Alerts } from './alerts'

const app = (status, more = {}) => ({ id: 'w', kind: 'window', name: 'app', route: '#/w/w', status, ...more })
const permission = (promptId) => ({
  promptId,
  kind: 'permission',
  title: 'Run this command?',
  tool: { name: 'Bash', input: { command: 'make test' } },
})

/** What is shown as a window goes through these states and events. */
function shownFor(...steps) {
  const alerts = new Alerts()
  return steps
    .flatMap((step) => (step.type ? (alerts.hear({ windowId: 'w', ...step }) ?? []) : alerts.update([step])))
    .flatMap(({ alert }) => (alert ? `${alert.title}: ${alert.body}` : []))
}

test('starting up is no finished turn', () => {
  expect(shownFor(app('starting'), app('waiting'), app('idle'), app('stopped'))).toEqual([])
})

test('each prompt is told once, and the end of the turn after it', () => {
  const asking = (id) => app('waiting', { prompt: permission(id) })
  expect(shownFor(app('tool_use'), asking('a'), asking('a'), asking('b'), app('idle'), app('idle'))).toEqual([
    'app needs you: Run this command? make test',
    'app needs you: Run this command? make test',
    'app finished: ',
  ])
})

test("a finished turn quotes Claude's last words, whether or not the transcript has them yet", () => {
  const said = (text) => ({ type: 'message', message: { role: 'assistant', blocks: [{ type: 'text', text }] } })
  const delta = (text) => ({ type: 'message_delta', text })
  expect(shownFor(app('thinking'), delta('Do'), said('Done.'), app('idle'))).toEqual(['app finished: Done.'])
  expect(shownFor(app('thinking'), said('Looking.'), delta('All\n'), delta('green'), app('idle'))).toEqual([
    'app finished: All green',
  ])
  expect(shownFor(app('thinking'), said('Hm'), app('idle', { detail: 'Usage limit' }))).toEqual([
    'app finished: Usage limit',
  ])
})

test('an API run asks, but does not report its end', () => {
  const run = (status, more) => app(status, { kind: 'run', ...more })
  expect(shownFor(run('thinking'), run('waiting', { prompt: permission('a') }), run('idle'))).toHaveLength(1)
})

test('an alert is taken back when its prompt is answered or its window closes', () => {
  const alerts = new Alerts()
  alerts.update([app('waiting', { prompt: permission('a') })])
  expect(alerts.update([app('tool_use')])).toEqual([{ id: 'w' }])
  expect(alerts.update([])).toEqual([{ id: 'w' }])
})

test('shortening keeps characters whole', () => {
  expect(shorten('😀'.repeat(10), 3)).toBe('😀😀…')
})
