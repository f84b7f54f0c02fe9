import type { Event, Prompt } from '../protocol'
import { type Activity, isWorking, needsUser, shorten } from './activities'

export interface Alert {
  title: string
  body: string
}

/** What to do about one activity's notification: show this one in its place, or, without one, take it back. */
export interface AlertChange {
  id: string
  alert?: Alert & { route: string }
}

const NAME_LENGTH = 50
const BODY_LENGTH = 160

function describePrompt({ title, questions, tool }: Prompt): string {
  const subject = [tool?.input.command, tool?.input.file_path, tool?.input.url].find(
    (value) => typeof value === 'string',
  )
  return questions?.[0]?.question ?? (subject && !title.includes(subject) ? `${title} ${subject}` : title)
}

/** Decides when someone should be told: at each new prompt, and when a window's turn ends. */
export class Alerts {
  private previous = new Map<string, Activity>()
  /** Windows in a turn, with the start of Claude's latest words. */
  private readonly turns = new Map<string, { reply: string; isWhole: boolean }>()

  hear(event: Event): void {
    if (event.type !== 'message' && event.type !== 'message_delta') return
    const turn = this.turns.get(event.windowId)
    if (!turn) return
    if (event.type === 'message_delta') {
      const reply = (turn.isWhole ? '' : turn.reply) + event.text
      Object.assign(turn, { reply: reply.slice(0, BODY_LENGTH * 4), isWhole: false })
    } else if (event.message.role === 'assistant') {
      const text = event.message.blocks.find((block) => block.type === 'text')?.text
      Object.assign(turn, { reply: text ?? turn.reply, isWhole: true })
    }
  }

  update(activities: Activity[]): AlertChange[] {
    const current = new Map(activities.map((activity) => [activity.id, activity]))
    const gone = [...this.previous.keys()].filter((id) => !current.has(id))
    for (const id of gone) this.turns.delete(id)
    const changes = activities.flatMap((activity) => this.changeOf(activity, this.previous.get(activity.id)) ?? [])
    this.previous = current
    return [...gone.map((id) => ({ id })), ...changes]
  }

  private changeOf(activity: Activity, before: Activity | undefined): AlertChange | undefined {
    const { id, route, prompt, status } = activity
    const show = (happening: string, body: string) => ({
      id,
      alert: { route, title: `${shorten(activity.name, NAME_LENGTH)} ${happening}`, body: shorten(body, BODY_LENGTH) },
    })
    const turn = this.turns.get(id)
    const beginsTurn = !turn && isWorking(activity)
    if (beginsTurn) this.turns.set(id, { reply: '', isWhole: false })
    if (prompt)
      return prompt.promptId === before?.prompt?.promptId ? undefined : show('needs you', describePrompt(prompt))
    if (turn && !isWorking(activity) && !needsUser(activity)) {
      this.turns.delete(id)
      // A script waits for its own run.
      if (activity.kind === 'window')
        return show(status === 'idle' ? 'finished' : 'stopped', activity.detail ?? turn.reply)
    }
    return beginsTurn || before?.prompt ? { id } : undefined
  }
}
