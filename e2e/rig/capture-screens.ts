// npx tsx e2e/rig/capture-screens.ts
// Saves the installed CLI's screens as fixtures for main/claude/screen.test.ts. Run it after each CLI upgrade.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { createRig, ROOT } from '.'

const rig = await createRig()
const screens = {}
const plain = () => rig.tmux('capture-pane', '-p')

async function see(pattern) {
  while (!pattern.test(await plain())) await delay(100)
}

async function save(name, pattern) {
  await see(pattern)
  await delay(700)
  const lines = (await rig.tmux('capture-pane', '-p', '-e')).split('\n').slice(0, -1)
  const [x, y] = (await rig.tmux('display', '-p', '#{cursor_x} #{cursor_y}')).split(' ').map(Number)
  screens[name] = { cursor: { x, y }, lines }
}

async function type(text, ...keys) {
  await rig.tmux('send-keys', '-l', text)
  await delay(500)
  for (const key of keys) await rig.tmux('send-keys', key)
}

async function press(...keys) {
  for (const key of keys) await rig.tmux('send-keys', key).then(() => delay(500))
}

try {
  await rig.tmux('new-session', '-d', '-x', '100', '-y', '30', '-c', join(rig.home, 'bin'), 'claude')
  await save('trust', /Trust this folder/)
  await press('Down', 'Enter')
  await save('empty', /manual mode/)
  const version = /v(\d+\.\d+\.\d+)/.exec(await plain())[1]
  await type('/clear ')
  await save('hint', /clear/)
  await press('C-u')
  await type('!ls', 'Home')
  await save('shell draft', /shell mode/)
  await press('End', 'C-u', 'BSpace')
  await type('do:say "Do you want to proceed?\\n ❯ 1. Yes\\n   2. No\\n\\n esc to cancel permissions"', 'Enter')
  await save('reply that looks like a dialog', /done/)
  await type('do:slow 30 200', 'Enter')
  await type('queued', 'Enter')
  await save('busy with a placeholder', /Queued/)
  await see(/echo: queued/)
  await type('do:tool Bash {"command":"touch x.txt"}', 'Enter')
  await save('permission', /tab to amend/)
  await press('Escape')
  await type('/model', 'Enter')
  await save('model', /Select model/)
  await press('Escape')
  await type('/cost', 'Enter')
  await save('cost', /Estimated cost/)
  await press('Escape')
  await type('/login', 'Enter')
  await save('login', /❯ 1\./)
  const folder = join(ROOT, 'main/claude/screens')
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, `${version}.json`), `${JSON.stringify(screens, null, 2)}\n`)
} finally {
  await rig.close()
}
