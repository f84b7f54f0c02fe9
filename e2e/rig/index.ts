import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { makeHome, ROOT, removeHome } from './home'
import { startModel, textOf } from './model'
import { startBackend } from './peer'

export { CLAUDE, ROOT } from './home'
export { Peer, startBackend } from './peer'

export const CLI = join(ROOT, 'dist/cli.cjs')
export const API_TOKEN = 'api-token-for-tests'

const run = promisify(execFile)

/**
 * A throwaway HOME with its own tmux socket, the real `claude` and a scripted model. Everything that a test starts
 * runs in `rig.env` alone. The folders under `~/code` are trusted, and Claude asks before it uses a tool.
 */
export async function createRig({ reply, claudeSettings = { permissions: { defaultMode: 'default' } } } = {}) {
  // Not os.tmpdir(): on macOS that is too long for a Unix socket.
  const home = realpathSync(mkdtempSync('/tmp/cp-'))
  const requests = []
  const model = await startModel({ onRequest: (body) => requests.push(body), reply })
  const env = { ...makeHome(home, model.url, [join(home, 'code')]), CLAUDE_PROXY_API_TOKEN: API_TOKEN }
  writeFileSync(join(home, '.claude/settings.json'), JSON.stringify(claudeSettings))
  const cleanUps = []

  const rig = {
    home,
    env,
    stateDir: join(home, '.claude-proxy'),
    /** The body of each request that reached the model. */
    requests,
    /** The last user text of each request of a conversation, as the model saw it. */
    prompts: () =>
      requests
        .filter((body) => body.tools?.length)
        .map((body) => textOf(body.messages.findLast((message) => message.role === 'user').content)),
    onClose: (cleanUp) => cleanUps.push(cleanUp),

    folder(name = 'app') {
      const path = join(home, 'code', name)
      mkdirSync(path, { recursive: true })
      return path
    },

    tmux: async (...args) => (await run('tmux', ['-u', ...args], { env })).stdout,

    /** Runs `claude-proxy` to its end. */
    cli: (args, options = {}) =>
      run(process.execPath, [CLI, ...args], { cwd: home, ...options, env: { ...env, ...options.env } }).then(
        (output) => ({ code: 0, ...output }),
        ({ code, stdout, stderr }) => ({ code, stdout, stderr }),
      ),

    /** Starts a server, and resolves once it has printed its URL. */
    async serve(argv, extraEnv = {}) {
      const child = spawn(argv[0], argv.slice(1), { cwd: home, env: { ...env, ...extraEnv } })
      const exited = once(child, 'exit')
      const stop = (signal = 'SIGTERM') => {
        child.kill(signal)
        return exited
      }
      rig.onClose(stop)
      let output = ''
      const url = await new Promise((resolve, reject) => {
        const onData = (data) => {
          output += data
          const found = /running at (\S+)/.exec(output)
          if (found) resolve(found[1])
        }
        child.stdout.on('data', onData)
        child.stderr.on('data', onData)
        child.on('close', (code) => reject(new Error(`It exited with ${code}:\n${output}`)))
      })
      return { url, pid: child.pid, child, stop, output: () => output }
    },

    /** `claude-proxy start`, on a free port. */
    start: ({ args = [], env: extraEnv = {} } = {}) =>
      rig.serve([process.execPath, CLI, 'start', '--port', '0', ...args], extraEnv),

    /** The product, connected to a backend of the test's. `restart` starts it again after `app.stop()`. */
    async startWithBackend(extraEnv = {}) {
      const backend = await startBackend()
      rig.onClose(backend.close)
      const restart = async () => {
        const hello = backend.next({ type: 'sync_state', hello: true })
        const app = await rig.start({ env: { ...backend.env, ...extraEnv } })
        await hello
        // An answer to the hello ends the app's wait for cursors.
        await backend.call('sync_state')
        return Object.assign(app, { hello: await hello })
      }
      return { backend, restart, app: await restart() }
    },

    async close() {
      for (const cleanUp of cleanUps.reverse()) await cleanUp()
      const panes = await rig.tmux('list-panes', '-a', '-F', '#{?pane_dead,,#{pane_pid}}').catch(() => '')
      // Left to shut down by itself, Claude would write into the HOME while it is being removed.
      await run('kill', ['-KILL', ...panes.split('\n').filter(Boolean)]).catch(() => {})
      await rig.tmux('kill-server').catch(() => {})
      model.close()
      await removeHome(home)
    },
  }
  return rig
}
