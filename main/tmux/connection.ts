import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import { homedir } from 'node:os'
import { ProxyError } from '../protocol'
import { spawnDetached } from '../support/spawn-detached'
import { ControlParser, type Reply } from './parser'
import { quote } from './quote'

/** A server that leaves a command unanswered this long is hung. */
const REPLY_TIMEOUT_MS = 30_000

/**
 * Ends the client when this process dies. With output left unread, tmux would keep the client attached for ever,
 * and stop reading the panes for its sake.
 */
const WATCHDOG = 'read _; kill -9 "$0"'

export type TmuxCommand = string[]

interface Batch {
  size: number
  replies: string[][]
  resolve(replies: string[][]): void
  reject(error: Error): void
}

export interface ConnectionListener {
  output(paneId: string, bytes: Buffer): void
  notification(name: string): void
  closed(): void
}

/** One `tmux -C` client. Replies come in the order of their commands. */
export class ControlConnection {
  /** Settles with the command that the client was started with. */
  readonly attached: Promise<unknown>
  private readonly child: ChildProcessWithoutNullStreams
  private readonly watchdog: ChildProcess
  private readonly batches: Batch[] = []
  private isAttached = false
  private failure?: ProxyError

  constructor(
    launch: { tmux: string; args: string[]; env: Record<string, string> },
    private readonly listener: ConnectionListener,
  ) {
    // -u: without a UTF-8 locale, tmux would print tabs and all that is not ASCII as underscores.
    // Detached: Ctrl+C in our terminal must not look like the death of tmux.
    const options = { env: launch.env, cwd: homedir(), stdio: 'pipe' } as const
    this.child = spawnDetached(launch.tmux, ['-u', '-C', ...launch.args], options) as ChildProcessWithoutNullStreams
    this.watchdog = spawnDetached('/bin/sh', ['-c', WATCHDOG, String(this.child.pid)], options).on('error', () => {})
    const parser = new ControlParser({ ...listener, reply: (reply) => this.onReply(reply) })
    let complaint = ''
    this.child.stdout.on('data', (chunk) => this.failure ?? parser.push(chunk))
    this.child.stderr.on('data', (chunk) => {
      complaint += chunk
    })
    this.child.stdin.on('error', () => {})
    this.child.on('error', (error) => this.close(error.message))
    this.child.on('close', () => this.close(complaint.trim() || 'the server or the session has ended'))
    this.attached = new Promise((resolve, reject) => this.expect(1, resolve, reject))
  }

  get pid(): number | undefined {
    return this.child.pid
  }

  get isOpen(): boolean {
    return !this.failure
  }

  /**
   * Runs commands as one line, so that no pane output and no other client's key comes between them.
   * `atOnce` gets the replies before any later output is handed on, which a promise would not.
   */
  run(commands: TmuxCommand[], atOnce?: (replies: string[][]) => void): Promise<string[][]> {
    if (this.failure) return Promise.reject(this.failure)
    // An empty line would detach the client.
    if (commands.length === 0) return Promise.resolve([])
    this.child.stdin.write(`${commands.map((command) => command.map(quote).join(' ')).join(' ; ')}\n`)
    return new Promise((resolve, reject) => {
      const done = (replies: string[][]) => {
        atOnce?.(replies)
        resolve(replies)
      }
      this.expect(commands.length, done, reject)
    })
  }

  close(why = 'the connection was closed'): void {
    if (this.failure) return
    this.failure = new ProxyError('tmux_failed', `tmux is not reachable: ${why}.`)
    for (const batch of this.batches.splice(0)) batch.reject(this.failure)
    this.watchdog.kill()
    this.child.kill('SIGKILL')
    this.listener.closed()
  }

  private expect(size: number, resolve: Batch['resolve'], reject: Batch['reject']): void {
    const timer = setTimeout(() => this.close('the server stopped answering'), REPLY_TIMEOUT_MS)
    const settle =
      <T>(finish: (value: T) => void) =>
      (value: T) => {
        clearTimeout(timer)
        finish(value)
      }
    this.batches.push({ size, replies: [], resolve: settle(resolve), reject: settle(reject) })
  }

  private onReply({ lines, failed, requested }: Reply): void {
    const batch = this.batches[0]
    if (!batch || (!requested && this.isAttached)) return
    this.isAttached = true
    batch.replies.push(lines)
    // After an error, the rest of the line yields no blocks.
    if (!failed && batch.replies.length < batch.size) return
    this.batches.shift()
    if (failed) batch.reject(new ProxyError('tmux_failed', `tmux refused: ${lines.join(' ')}`))
    else batch.resolve(batch.replies)
  }
}
