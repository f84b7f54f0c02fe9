import { type ChildProcess, spawn } from 'node:child_process'
import { PassThrough } from 'node:stream'
import type {
  CanUseTool,
  Options,
  Query,
  SDKMessage,
  SDKUserMessage,
  SpareProcess,
  SpawnOptions,
} from '@anthropic-ai/claude-agent-sdk'
import { messageOf } from '../protocol'
import { loadSdk } from './sdk'
import type { ContentBlock } from './turn'

/** How long a process gets to end by itself, and then again after SIGTERM. */
const GRACE_MS = 2000
const STDERR_KEPT_CHARACTERS = 2000

/** Whoever a process works for at the moment. */
export interface Attendant {
  onMessage(message: SDKMessage): void
  canUseTool?: CanUseTool
}

export const isTurnStart = (message: SDKMessage): boolean => message.type === 'system' && message.subtype === 'init'

const toApiBlock = (block: ContentBlock) =>
  block.type === 'text'
    ? block
    : ({ type: 'image', source: { type: 'base64', media_type: block.media_type, data: block.data } } as const)

/** One `claude` under the Agent SDK. It takes one turn after another until it is stopped. */
export class ClaudeProcess {
  attendant?: Attendant
  /** The CLI reports the session's cost so far. This is what it last said. */
  totalCost = 0
  /** Resolves once the process is gone and all its messages are delivered, with words for a turn that it cut short. */
  readonly ended: Promise<string>
  private end!: (why: string | Promise<string>) => void
  private readonly input = new PassThrough({ objectMode: true })
  private readonly options: Options
  private spare?: Promise<SpareProcess | undefined>
  private query?: Query
  private child?: ChildProcess
  private exited?: Promise<unknown>
  private stderr = ''

  constructor(
    readonly sessionId: string,
    options: Options,
  ) {
    this.ended = new Promise((resolve) => {
      this.end = resolve
    })
    this.options = {
      ...options,
      ...(!options.resume && { sessionId }),
      spawnClaudeCodeProcess: (options) => this.spawn(options),
      canUseTool: async (...request) =>
        this.attendant?.canUseTool?.(...request) ?? { behavior: 'deny', message: 'The request has ended.' },
    }
  }

  get pid(): number | undefined {
    return this.child?.pid
  }

  /** Starts without a folder or a session, so that no hook of the user's runs and no CLAUDE.md goes stale. */
  prewarm(): void {
    this.spare = loadSdk()
      .then((sdk) => sdk.prewarm({ options: this.options }))
      .catch(() => undefined)
  }

  /** False where the spare has died or cannot take this folder, as when the project's settings name a model. */
  async claim(cwd: string): Promise<boolean> {
    const spare = await this.spare
    if (!spare) return false
    try {
      const query = spare.claim({ prompt: this.input, options: { cwd } })
      await spare.claimed
      void this.read(query)
      return true
    } catch {
      return false
    }
  }

  async start(cwd: string): Promise<void> {
    const { query } = await loadSdk()
    void this.read(query({ prompt: this.input, options: { ...this.options, cwd } }))
  }

  send(blocks: ContentBlock[]): void {
    const [first] = blocks
    const content = blocks.length === 1 && first?.type === 'text' ? first.text : blocks.map(toApiBlock)
    const message: SDKUserMessage = { type: 'user', message: { role: 'user', content }, parent_tool_use_id: null }
    if (this.input.writable) this.input.write(message)
  }

  interrupt(): void {
    this.query?.interrupt().catch(() => {})
  }

  /** Lets the process finish its background tasks and end. */
  endInput(): void {
    this.input.end()
  }

  async stop(): Promise<void> {
    this.endInput()
    const timers = [setTimeout(() => this.signal('SIGTERM'), GRACE_MS), setTimeout(() => this.kill(), 2 * GRACE_MS)]
    if (!this.query) this.dropSpare()
    await this.ended
    for (const timer of timers) clearTimeout(timer)
  }

  /** Leaves it no chance to write. */
  kill(): void {
    this.signal('SIGKILL')
  }

  private dropSpare(): void {
    this.signal('SIGTERM')
    const closed = this.spare?.then((spare) => spare?.close())
    this.end(
      Promise.resolve(closed)
        .then(() => this.exited)
        .then(() => 'Claude Code was stopped.'),
    )
  }

  private signal(name: NodeJS.Signals): void {
    const { child } = this
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return
    try {
      process.kill(-child.pid, name)
    } catch {
      // It ended just now.
    }
  }

  private spawn({ command, args, cwd, env, signal }: SpawnOptions) {
    // In a group of its own, so that a signal also reaches what a wrapper script started.
    const child = spawn(command, args, { cwd, env, signal, detached: true })
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT_CHARACTERS)
    })
    // The SDK alone puts ten listeners on a spare's exit, which is where Node starts to warn.
    this.child = child.setMaxListeners(20)
    if (child.pid) this.exited = new Promise((resolve) => child.once('exit', resolve))
    return child
  }

  private async read(query: Query): Promise<void> {
    this.query = query
    let why = 'Claude Code ended before it had answered.'
    try {
      for await (const message of query) this.attendant?.onMessage(message)
    } catch (error) {
      why = messageOf(error)
    }
    await this.exited
    this.end(`${why} ${this.stderr}`.trim())
  }
}
