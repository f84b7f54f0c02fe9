import './prompts.css'
import { ClipboardList, MessageCircleQuestion, ShieldQuestion, SquareTerminal } from 'lucide-react'
import { type MouseEvent, type ReactNode, useEffect, useState } from 'react'
import type { Prompt, PromptAnswer } from '../../main/protocol'
import { useConnection, useMachine } from '../connection/context'
import { useAction } from '../ui/use-action'
import { DecisionForm } from './decision-form'
import { DialogForm } from './dialog-form'
import { QuestionForm } from './question-form'

/** A card that has just appeared or moved takes no answer: the click was aimed at what was there before. */
const SETTLE_MS = 400

const KINDS = {
  permission: { Icon: ShieldQuestion, Form: DecisionForm },
  plan: { Icon: ClipboardList, Form: DecisionForm },
  question: { Icon: MessageCircleQuestion, Form: QuestionForm },
  dialog: { Icon: SquareTerminal, Form: DialogForm },
}

export interface PromptCardProps {
  prompt: Prompt
  cwd: string
  /** Absent for a run. */
  windowId?: string
  /** Says whose prompt this is. */
  source?: ReactNode
  /** Its place in a list. */
  position?: number
}

export interface FormProps extends PromptCardProps {
  answer(answer: PromptAnswer): void
}

/** Give it `key={prompt.promptId}`. */
export default function PromptCard(props: PromptCardProps) {
  const { prompt, source, position = 0 } = props
  const connection = useConnection()
  const isOnline = useMachine((state) => state.isMachineOnline)
  const answer = useAction((fields: PromptAnswer) =>
    connection.call('answer', { promptId: prompt.promptId, ...fields }),
  )
  // A dialog keeps its id while its options change.
  const layout = `${position} ${prompt.options}`
  const [settledLayout, setSettledLayout] = useState<string>()
  useEffect(() => {
    const timer = setTimeout(() => setSettledLayout(layout), SETTLE_MS)
    return () => clearTimeout(timer)
  }, [layout])

  const isSettled = settledLayout === layout
  const holdBack = (event: MouseEvent) => {
    if (isSettled) return
    event.preventDefault()
    event.stopPropagation()
  }
  const { Icon, Form } = KINDS[prompt.kind]
  const title = prompt.kind === 'question' ? 'Claude asks' : prompt.title
  return (
    <section className="prompt card" aria-label={prompt.title}>
      <header className="row">
        <Icon />
        <h3 className="grow">{title}</h3>
        {source}
      </header>
      {!isOnline && <p className="prompt-note muted small">You can answer once the machine is back.</p>}
      {/* Hidden, not removed: a half-written answer outlasts the outage. */}
      <fieldset hidden={!isOnline} disabled={answer.isBusy} aria-disabled={!isSettled} onClickCapture={holdBack}>
        <Form {...props} answer={answer.run} />
      </fieldset>
    </section>
  )
}
