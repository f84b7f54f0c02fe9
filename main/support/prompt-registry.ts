import { type PromptAnswer, ProxyError } from '../protocol'
import type { Unsubscribe } from './emitter'

/** Throws `bad_request` for an answer that does not fit its prompt, which then stays open. */
type Responder = (answer: PromptAnswer) => void | Promise<void>

export const stalePrompt = (): ProxyError =>
  new ProxyError('stale_prompt', 'That prompt is no longer open: it was answered elsewhere or withdrawn.')

/** Every open prompt, of windows and runs alike. The first answer wins. */
export class PromptRegistry {
  private readonly open = new Map<string, { respond: Responder; answering: boolean }>()

  add(promptId: string, respond: Responder): Unsubscribe {
    this.open.set(promptId, { respond, answering: false })
    return () => void this.open.delete(promptId)
  }

  async answer(promptId: string, answer: PromptAnswer): Promise<void> {
    const prompt = this.open.get(promptId)
    if (!prompt || prompt.answering) throw stalePrompt()
    prompt.answering = true
    try {
      await prompt.respond(answer)
    } finally {
      prompt.answering = false
    }
  }
}
