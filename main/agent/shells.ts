import type { IPty } from 'node-pty'
import type { Programs } from '../claude/programs'
import { ProxyError } from '../protocol'
import { HIGH_WATER, LOW_WATER, type TerminalStream, type TerminalViewer } from '../support/terminal-stream'
import { resolveFolder } from '../support/user-path'

const MAX_SHELLS = 32
/** How long a shell gets to end after SIGHUP. */
const GRACE_MS = 2000

/** The user's shells, each on a PTY that lasts as long as its one viewer. */
export class Shells {
  private readonly running = new Set<Required<TerminalStream>>()

  constructor(private readonly programs: Programs) {}

  async open(
    { cwd, cols, rows }: { cwd: string; cols: number; rows: number },
    viewer: Omit<TerminalViewer, 'reset'>,
  ): Promise<Required<TerminalStream>> {
    const [folder, env, { spawn }] = await Promise.all([
      resolveFolder(cwd),
      this.programs.environment(),
      import('node-pty'),
    ])
    if (this.running.size >= MAX_SHELLS) {
      throw new ProxyError('too_many', `${MAX_SHELLS} shells are open, which is the limit. Close one first.`)
    }
    let pty: IPty | undefined = spawn(env.SHELL || '/bin/sh', [], {
      name: 'xterm-256color',
      cwd: folder,
      cols,
      rows,
      env: { ...env, COLORTERM: 'truecolor' },
    })
    let unacknowledged = 0
    const shell: Required<TerminalStream> = {
      input: (data) => pty?.write(data),
      resize: (cols, rows) => pty?.resize(cols, rows),
      acknowledge(length) {
        unacknowledged = Math.max(0, unacknowledged - length)
        if (unacknowledged <= LOW_WATER) pty?.resume()
      },
      close() {
        output.dispose()
        pty?.resume()
        pty?.kill('SIGHUP')
        setTimeout(() => pty?.kill('SIGKILL'), GRACE_MS).unref()
      },
    }
    const output = pty.onData((data) => {
      unacknowledged += data.length
      if (unacknowledged >= HIGH_WATER) pty?.pause()
      viewer.output(data)
    })
    pty.onExit(() => {
      pty = undefined
      this.running.delete(shell)
      viewer.closed()
    })
    this.running.add(shell)
    return shell
  }

  close(): void {
    for (const shell of this.running) shell.close()
  }
}
