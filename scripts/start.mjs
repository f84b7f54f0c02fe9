// `npm start`: runs the desktop app, or, where Electron cannot start, says why and runs the core headless.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

const root = resolve(import.meta.dirname, '..')
const args = process.argv.slice(2)
// An editor built on Electron may leave ELECTRON_RUN_AS_NODE in its terminals.
const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env
const env = { CLAUDE_PROXY_ENV_FILE: resolve(root, '.env'), ...inherited }
let isStopping = false

async function finish(child) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      isStopping = true
      // From a terminal, Ctrl+C has reached the child already, and a second one would cut its shutdown short.
      if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal)
    })
  }
  const [code] = await once(child, 'exit')
  return code ?? 1
}

/** Asking the `electron` package for its program downloads it the first time. */
function findElectron() {
  if (!env.ELECTRON_OVERRIDE_DIST_PATH && !existsSync(resolve(root, 'node_modules/electron/dist'))) {
    console.log('Downloading Electron…')
  }
  const { status, stdout } = spawnSync(process.execPath, ['-p', 'require("electron")'], { cwd: root, env })
  if (status !== 0) throw new Error('Electron could not be downloaded (`npx install-electron` shows why)')
  return stdout.toString().trim().split('\n').at(-1)
}

/** Resolves with the app's exit code. Rejects where Electron never got as far as our code. */
async function runDesktop() {
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) throw new Error('there is no display')
  // Chromium's sandbox refuses to run as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const child = spawn(findElectron(), [root, ...flags, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] })
  let hasSpoken = false
  for (const name of ['stdout', 'stderr']) {
    child[name].pipe(process[name])
    child[name].on('data', (text) => {
      hasSpoken ||= /^Claude Proxy /m.test(text)
    })
  }
  const code = await finish(child)
  if (hasSpoken || isStopping) return code
  throw new Error('Electron stopped at once, for the reason above')
}

function runHeadless({ message }) {
  console.log(`The desktop app cannot start: ${message}. Running headless instead.`)
  return finish(spawn(process.execPath, [resolve(root, 'dist/cli.cjs'), 'start', ...args], { env, stdio: 'inherit' }))
}

process.exit(await runDesktop().catch(runHeadless))
