import headless from '@xterm/headless'
import { spawn } from 'node-pty'

import { WAIT_MS } from './peer'

export const createScreen = (cols, rows) => new headless.Terminal({ cols, rows, allowProposedApi: true })

export const linesOf = ({ rows, buffer: { active } }) =>
  Array.from({ length: rows }, (_, y) =>
    active
      .getLine(active.baseY + y)
      .translateToString()
      .trimEnd(),
  )

/** A person's terminal, running a program in the rig's environment. */
export function openTerminal(rig, [program, ...args], { cwd = rig.home, env = {}, cols = 100, rows = 30 } = {}) {
  const pty = spawn(program, args, { cwd, env: { ...rig.env, ...env }, cols, rows })
  const screen = createScreen(cols, rows)
  pty.onData((data) => screen.write(data))
  screen.onData((reply) => pty.write(reply))
  let hasExited = false
  const exited = new Promise((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))).finally(() => {
    hasExited = true
  })
  rig.onClose(() => hasExited || pty.kill('SIGKILL'))

  const sees = (pattern) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${pattern} is not on:\n${linesOf(screen).join('\n')}`)), WAIT_MS)
      const look = () => {
        if (!pattern.test(linesOf(screen).join('\n'))) return
        clearTimeout(timer)
        subscription.dispose()
        resolve(undefined)
      }
      const subscription = screen.onWriteParsed(look)
      look()
    })
  return { pty, exited, sees, write: (data) => pty.write(data) }
}
