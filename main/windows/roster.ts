import { rmSync } from 'node:fs'
import { windowDir } from '../claude/hooks'
import type { Host } from '../support/host'
import type { PromptRegistry } from '../support/prompt-registry'
import { Outbox } from './outbox'
import { type WindowRecord, WindowStore } from './store'
import { Window } from './window'

/** The open windows, and what is stored of them. */
export class Roster {
  readonly store: WindowStore
  readonly outbox: Outbox
  private readonly byId = new Map<string, Window>()

  constructor(
    readonly host: Host,
    private readonly prompts: PromptRegistry,
  ) {
    this.store = new WindowStore(host)
    this.outbox = new Outbox(host)
  }

  all(): Window[] {
    return [...this.byId.values()]
  }

  find(windowId: string): Window | undefined {
    return this.byId.get(windowId)
  }

  /** The name, numbered where another window has it. */
  freeName(name: string): string {
    const taken = new Set(this.all().map(({ record }) => record.name))
    let number = 2
    while (taken.has(`${name} ${number}`)) number++
    return taken.has(name) ? `${name} ${number}` : name
  }

  add(record: WindowRecord): Window {
    const { host, prompts, store, outbox } = this
    const window = new Window(record, { host, prompts, store, outbox })
    this.byId.set(window.id, window)
    store.records.set(window.id, record)
    return window
  }

  stop(window: Window): void {
    window.detach()
    window.courier.claudeStopped()
    window.record.wasRunning = false
    this.store.saveLater()
    window.publish()
  }

  remove(window: Window): void {
    window.courier.pause()
    window.detach()
    window.courier.failAll('The window closed before Claude read this message.')
    window.withdrawPrompt()
    this.byId.delete(window.id)
    window.record.closedAt = Date.now()
    this.store.save()
    rmSync(windowDir(this.host.stateDir, window.id), { recursive: true, force: true })
  }

  /** Claude keeps running. */
  close(): void {
    for (const window of this.all()) window.courier.pause()
    for (const window of this.all()) window.detach()
    this.store.flush()
    this.outbox.close()
  }
}
