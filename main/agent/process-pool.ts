import { randomUUID } from 'node:crypto'
import type { Options } from '@anthropic-ai/claude-agent-sdk'
import { readLiveSession } from '../claude/live-sessions'
import { findTranscript } from '../claude/paths'
import { ClaudeProcess, isTurnStart } from './claude-process'
import { type Launch, stampOf } from './launch'
import { readSavedCost } from './saved-cost'

/** Each holds about 250 MB. */
const MAX_KEPT_OPEN = 3
const IDLE_MS = 5 * 60_000

interface Waiting {
  process: ClaudeProcess
  key: string
  expiry: NodeJS.Timeout
}

interface KeptOpen extends Waiting {
  /** False once anyone else has written to the transcript or removed it. */
  isCurrent(): boolean
}

/** Our `claude` processes: those at work, a few kept open for their session's next turn, and one spare for a new one. */
export class ProcessPool {
  private readonly all = new Set<ClaudeProcess>()
  /** Oldest first. */
  private readonly keptOpen = new Map<string, KeptOpen>()
  private spare?: Waiting
  private isClosed = false

  constructor(private readonly configDir: string) {}

  owns(pid: number): boolean {
    const all = [...this.all]
    if (all.some((own) => own.pid === pid)) return true
    // Where `claude` is a script that starts the real one, the process that we know has no session file.
    const live = readLiveSession(this.configDir, pid)
    if (!live?.entrypoint?.startsWith('sdk')) return false
    return all.some((own) => own.sessionId === live.sessionId && own.pid && !readLiveSession(this.configDir, own.pid))
  }

  /** The id is the spare's where it fits. Call `start` at once, or not at all. */
  offerNew(launch: Launch): { sessionId: string; start(): Promise<ClaudeProcess> } {
    const spare = this.spare?.key === launch.spareKey ? this.spare : undefined
    const sessionId = spare?.process.sessionId ?? randomUUID()
    const start = async () => {
      if (spare) {
        this.spare = undefined
        clearTimeout(spare.expiry)
        if (await spare.process.claim(launch.cwd)) return spare.process
        void spare.process.stop()
      }
      return this.start(sessionId, launch.cwd, launch.options)
    }
    return { sessionId, start }
  }

  async resume(sessionId: string, transcript: string, launch: Launch): Promise<ClaudeProcess> {
    const kept = this.keptOpen.get(sessionId)
    if (kept?.key === launch.sessionKey && kept.isCurrent()) {
      this.forget(sessionId)
      return kept.process
    }
    await this.end(sessionId)
    const totalCost = await readSavedCost(transcript)
    const options = { ...launch.options, resume: sessionId, model: launch.resumeModel() }
    return Object.assign(await this.start(sessionId, launch.cwd, options), { totalCost })
  }

  keepOpen(process: ClaudeProcess, launch: Launch): void {
    const { sessionId } = process
    const retire = () => void this.retire(sessionId)
    const transcript = findTranscript(this.configDir, sessionId, launch.cwd)
    if (!transcript || this.isClosed) return void process.stop()
    const stamp = stampOf(transcript)
    const isCurrent = () => stampOf(transcript) === stamp
    const expiry = setTimeout(retire, IDLE_MS).unref()
    this.keptOpen.set(sessionId, { process, key: launch.sessionKey, expiry, isCurrent })
    // A turn that no request asked for, such as a scheduled one, would run unseen.
    process.attendant = { onMessage: (message) => isTurnStart(message) && retire() }
    for (const oldest of [...this.keptOpen.keys()].slice(0, -MAX_KEPT_OPEN)) this.retire(oldest)
  }

  /** Has a spare ready for the next new session, guessing that it will have these options too. */
  warmUp(launch: Launch): void {
    if (this.isClosed || this.spare?.key === launch.spareKey) return
    this.dropSpare()
    const process = this.create(randomUUID(), launch.options)
    process.prewarm()
    this.spare = { process, key: launch.spareKey, expiry: setTimeout(() => this.dropSpare(), IDLE_MS).unref() }
  }

  /** Resolves once no process of ours can write to the session. */
  async end(sessionId: string): Promise<void> {
    this.retire(sessionId)
    await Promise.all([...this.all].filter((process) => process.sessionId === sessionId).map((own) => own.stop()))
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all([...this.all].map(({ sessionId }) => this.end(sessionId)))
  }

  private create(sessionId: string, options: Options): ClaudeProcess {
    const process = new ClaudeProcess(sessionId, options)
    this.all.add(process)
    void process.ended.then(() => {
      this.all.delete(process)
      if (this.keptOpen.get(sessionId)?.process === process) this.forget(sessionId)
    })
    return process
  }

  private async start(sessionId: string, cwd: string, options: Options): Promise<ClaudeProcess> {
    const process = this.create(sessionId, options)
    await process.start(cwd).catch((error) => {
      void process.stop()
      throw error
    })
    return process
  }

  private forget(sessionId: string): void {
    clearTimeout(this.keptOpen.get(sessionId)?.expiry)
    this.keptOpen.delete(sessionId)
  }

  private retire(sessionId: string): void {
    const kept = this.keptOpen.get(sessionId)
    if (!kept) return
    this.forget(sessionId)
    // On its way out the CLI appends its own idea of the newest message, which would hide anyone else's turns.
    if (!kept.isCurrent()) kept.process.kill()
    void kept.process.stop()
  }

  private dropSpare(): void {
    clearTimeout(this.spare?.expiry)
    void this.spare?.process.stop()
    this.spare = undefined
  }
}
