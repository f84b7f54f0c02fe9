import { join } from 'node:path'
import { z } from 'zod'
import { type CommandType, type Event, ProxyError } from '../protocol'
import { errorEvent } from '../protocol/parse'
import type { Host } from '../support/host'
import { Journal } from '../support/journal'

/** These find their own earlier work by the command's id, so one that a crash cut short can be run again. */
const RESUMABLE: CommandType[] = ['create_window', 'send_command']

/** An entry without an answer is a command that has begun. */
const entry = z.object({ answer: z.custom<Event>((answer) => typeof answer === 'object').optional() })

/** The answers to commands that changed something, so that a repeated id is answered and not carried out. */
export class Ledger {
  private readonly journal: Journal<z.infer<typeof entry>>
  private readonly inProgress = new Map<string, Promise<Event>>()

  constructor(host: Host) {
    this.journal = new Journal(join(host.stateDir, 'commands.jsonl'), entry, host)
  }

  /** `carryOut` answers a failure with an `error` event. It starts at once, so commands keep their order. */
  once(id: string, type: CommandType, carryOut: () => Promise<Event>): Promise<Event> | Event {
    // The outbox keeps these ids itself, along with each message's latest state.
    if (type === 'send_message') return carryOut()
    const known = this.journal.get(id)
    const earlier = known?.answer ?? this.inProgress.get(id)
    if (earlier) return earlier
    if (known && !RESUMABLE.includes(type)) {
      const message =
        'The app stopped while it was carrying this command out. Check its effect; to repeat it, use a new id.'
      return errorEvent(new ProxyError('internal', message))
    }
    this.journal.set(id, {})
    const answer = carryOut().then((answer) => {
      this.inProgress.delete(id)
      this.journal.set(id, { answer })
      return answer
    })
    this.inProgress.set(id, answer)
    return answer
  }

  close(): void {
    this.journal.close()
  }
}
