// The baseline of windows.ts: <backend URL> <token> <transcript…>
import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createReadStream, statSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { WebSocket } from 'ws'

const [url, token, ...paths] = process.argv.slice(2)
const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } })
await once(socket, 'open')

for (const path of paths) {
  let offset = statSync(path).size
  setInterval(async () => {
    const [start, size] = [offset, statSync(path).size]
    if (size === start) return
    offset = size
    const lines = (await text(createReadStream(path, { start, end: size - 1 }))).trim().split('\n')
    for (const line of lines)
      socket.send(JSON.stringify({ type: 'message', message: { id: JSON.parse(line).uuid }, line }))
  }, 2000)
}

const panes = execFileSync('tmux', ['list-panes', '-a', '-F', '#{pane_id}'], { encoding: 'utf8' }).trim().split('\n')
for (const pane of panes) setInterval(() => execFile('tmux', ['capture-pane', '-p', '-t', pane]), 1000)
process.send('ready')
