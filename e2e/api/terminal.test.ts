import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isRunning } from '../../main/claude/live-sessions'
import { startProduct } from './product'

const { rig, api, cwd } = await startProduct({ env: { PROXY_TOKEN: 'device-secret' } })

async function openTerminal(folder = cwd) {
  let output = ''
  const prepare = (socket) => socket.on('message', (data, isBinary) => (output += isBinary ? '' : data))
  const socket = await api.socket(`/api/terminal?cwd=${encodeURIComponent(folder)}`, { prepare })
  async function run(command, pattern) {
    socket.send(`${command}\r`)
    await expect.poll(() => pattern.test(output.slice(-2000))).toBe(true)
    return pattern.exec(output.slice(-2000))
  }
  return { socket, run, output: () => output }
}

test("is the user's shell in the folder, 120 by 30, without our tokens", async () => {
  const folder = rig.folder('мой проект')
  const { socket, run } = await openTerminal(folder)
  const [, seen] = await run('echo "=$0|$PWD|$(stty size)|$PROXY_TOKEN$CLAUDE_PROXY_API_TOKEN="', /=(\/bin.*)=/)
  expect(seen).toBe(`/bin/bash|${folder}|30 120|`)
  socket.close()
})

test('a resize frame resizes, and any other is input', async () => {
  const { socket, run, output } = await openTerminal()
  socket.send(JSON.stringify({ type: 'resize', cols: 80, rows: 24 }))
  socket.send(JSON.stringify({ type: 'resize', cols: 0, rows: 0 }))
  await run('stty size', /24 80/)
  await run('{"type":"other"}', /command not found/)
  expect(output()).not.toContain('resize')
  socket.close()
})

test('closing the socket ends even a shell that ignores SIGHUP, and exit closes the socket', async () => {
  const first = await openTerminal()
  const [, pid] = await first.run('trap "" HUP; echo pid=$$', /pid=(\d+)/)
  first.socket.close()
  await expect.poll(() => isRunning({ pid: Number(pid) })).toBe(false)
  const { socket } = await openTerminal()
  socket.send('exit\r')
  expect((await once(socket, 'close'))[0]).toBe(1000)
})

test('a large output arrives whole', async () => {
  const { socket, run, output } = await openTerminal()
  await run('seq 300000; echo end=$?', /end=0/)
  expect(output().match(/\d+\r\n/g).length).toBeGreaterThanOrEqual(300_000)
  socket.close()
})

test('a missing folder is refused before the upgrade', () => expect(openTerminal('~/nowhere')).rejects.toThrow('400'))

test('open_shell holds output back until it is acknowledged', async () => {
  const peer = await api.peer()
  const streamId = 'shell'
  const output = () =>
    peer
      .all({ type: 'terminal_output' })
      .map(({ data }) => data)
      .join('')
  await peer.call('open_shell', { streamId, cwd, cols: 100, rows: 40 })
  await peer.call('terminal_input', { streamId, data: 'seq 200000; touch flooded; exit\r' })
  await expect.poll(() => output().length).toBeGreaterThanOrEqual(100_000)
  for (let n = 0; n < 50; n++) await peer.call('get_settings')
  expect(output().length).toBeLessThan(200_000)
  expect(existsSync(join(cwd, 'flooded'))).toBe(false)

  const acknowledge = ({ length }) => peer.socket.send(JSON.stringify({ type: 'terminal_ack', streamId, length }))
  peer.on('event', ({ type, data }) => type === 'terminal_output' && acknowledge(data))
  acknowledge(output())
  await peer.waitFor({ type: 'terminal_closed' })
  expect(output()).toContain('\n200000\r')
  peer.socket.close()
})

test('32 shells are the limit, through either door', async () => {
  const peer = await api.peer()
  const open = (n) => peer.send('open_shell', { streamId: `s${n}`, cwd, cols: 80, rows: 24 })
  for (let n = 0; n < 32; n++) await expect.poll(async () => (await open(n)).type).toBe('ok')
  expect((await open(32)).code).toBe('too_many')
  const refused = await openTerminal()
  await expect.poll(refused.output).toContain('32 shells')
  peer.socket.close()
})
