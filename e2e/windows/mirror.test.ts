import { Unicode11Addon } from '@xterm/addon-unicode11'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { Mirror } from '../../main/tmux/mirror'
import { TmuxSession } from '../../main/tmux/session'
import { createRig } from '../rig'
import { createScreen, linesOf } from '../rig/terminal'

let rig, session

beforeAll(async () => {
  rig = await createRig()
  session = new TmuxSession({ name: 'my session.1', locate: async () => ({ tmux: 'tmux', env: rig.env }) })
})
afterAll(async () => {
  session.close()
  await rig.close()
})

const run = (script) => session.open({ stamp: 'test', name: 'test', argv: ['sh', '-c', script] })
const tmuxShows = async (pane) => (await rig.tmux('capture-pane', '-p', '-t', pane.id)).split('\n').slice(0, -1)

function watch(pane, { acknowledges = true } = {}) {
  const screen = createScreen(10, 10)
  screen.loadAddon(new Unicode11Addon())
  screen.unicode.activeVersion = '11'
  const viewer = { screen, received: 0, resets: 0 }
  const draw = (data) => {
    viewer.received += data.length
    screen.write(data, () => acknowledges && viewer.mirror.acknowledge(data.length))
  }
  const reset = ({ cols, rows, data }) => {
    viewer.resets++
    screen.resize(cols, rows)
    screen.write('\x1bc')
    draw(data)
  }
  viewer.mirror = new Mirror(pane, { reset, output: draw, closed: () => {} })
  return viewer
}

test('a mirror opened late has the colours, wide characters, cursor, modes and both screens', async () => {
  const draw = String.raw`behind\033[?1049h\033[H\033[1;31m漢字😀\033[0;48;2;1;2;3m x \033[m\033(0q\033(B\033[?1002h\033[?1006h\033[5;7H\033[3`
  const pane = await run(
    String.raw`stty -echo; printf '${draw}'; read _; printf '2mgreen'; read _; printf '\033[?1049l'; read _`,
  )
  await expect.poll(async () => (await tmuxShows(pane))[0]).toContain('漢字')
  const { screen } = watch(pane)
  await expect.poll(() => linesOf(screen)[0]).toBe('漢字😀 x ─')
  const cell = (x, y) => screen.buffer.active.getLine(y).getCell(x)
  expect([cell(0, 0).getFgColor(), cell(0, 0).isBold() > 0, cell(0, 0).getWidth(), cell(7, 0).getBgColor()]).toEqual([
    1,
    true,
    2,
    0x010203,
  ])
  expect(screen.buffer.active).toMatchObject({ type: 'alternate', cursorX: 6, cursorY: 4 })
  expect([screen.cols, screen.rows, screen.modes.mouseTrackingMode]).toEqual([120, 40, 'drag'])

  await pane.write('\r')
  await expect.poll(() => linesOf(screen)[4]).toBe('      green')
  expect(cell(6, 4).getFgColor()).toBe(2)
  await pane.write('\r')
  await expect.poll(() => linesOf(screen)[0]).toBe('behind')
})

test('mirrors opened during a stream miss and repeat nothing', async () => {
  const pane = await run(
    `i=0; while [ $i -lt 500 ]; do printf 'я%03d ' $i; i=$((i+1)); sleep 0.002; done; echo END; read _`,
  )
  const viewers = []
  await expect
    .poll(async () => viewers.push(watch(pane)) && (await tmuxShows(pane)).join(), { interval: 100 })
    .toContain('END')
  const wanted = await tmuxShows(pane)
  for (const { screen } of viewers) await expect.poll(() => linesOf(screen)).toEqual(wanted)
  expect(viewers.length).toBeGreaterThan(2)
})

test('a mirror opened at the very end of a row wraps where tmux does', async () => {
  const pane = await run(`stty -echo; printf '%119s ' full; read _; printf next; read _`)
  await expect.poll(async () => (await tmuxShows(pane))[0]).toContain('full')
  const { screen } = watch(pane)
  await pane.write('\r')
  await expect.poll(() => linesOf(screen)[1]).toBe('next')
})

test('a viewer that stops reading stalls nothing, is sent no more, and gets a fresh screen later', async () => {
  const pane = await run('read _; seq 300000; echo END; read _')
  const viewer = watch(pane, { acknowledges: false })
  await pane.write('\r')
  await expect.poll(() => tmuxShows(pane)).toContain('END')
  expect(viewer.received).toBeLessThan(150_000)
  viewer.mirror.acknowledge(viewer.received)
  await expect.poll(() => linesOf(viewer.screen)).toEqual(await tmuxShows(pane))
  expect(viewer.resets).toBe(2)
})

test('an app that is killed with output unread leaves no client behind to hold the pane up', async () => {
  const env = { TMUX_SESSION: 'doomed' }
  await rig.tmux('new-session', '-d', '-s', 'doomed', 'read _; seq 3000000; echo END; read _')
  const app = await rig.start({ env })
  await rig.tmux('send-keys', '-t', 'doomed:', 'Enter')
  await app.stop('SIGKILL')
  await expect.poll(() => rig.tmux('list-clients', '-t', 'doomed')).toBe('')
  await expect.poll(() => rig.tmux('capture-pane', '-p', '-t', 'doomed:')).toContain('END')
})

test('any text passes through tmux as text', async () => {
  const { connection } = await run('read _')
  const unit = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 2 }),
    fc.constantFrom(...'\\"\'$~;#{}%\n\t\r\x1b\x7f- ', '#(id)', '$HOME'),
  )
  for (const text of fc.sample(fc.string({ unit, minLength: 1 }), { seed: 1, numRuns: 60 }).filter(Boolean)) {
    await connection.run([['set-buffer', '-b', 'probe', '--', text]])
    expect(await rig.tmux('save-buffer', '-b', 'probe', '-')).toBe(text)
  }
})
