import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { Button } from './button'
import { Dialog } from './dialog'
import { Callout } from './feedback'
import { TextField } from './fields'
import { Form } from './form'
import { useAction } from './use-action'

interface Question {
  title: string
  body?: ReactNode
  /** Asks for a line of text too. */
  field?: { label: string; initial?: string }
  confirmLabel: string
  isDestructive?: boolean
  /** If it rejects, the dialog stays open and shows why. */
  onConfirm(text: string): Promise<unknown>
}

const useQuestion = create<{ question?: Question }>(() => ({}))

/** Asks for a confirmation or a name. */
export const ask = (question: Question): void => useQuestion.setState({ question })

function QuestionDialog({ question }: { question: Question }) {
  const { title, body, field, confirmLabel, isDestructive, onConfirm } = question
  const [text, setText] = useState(field?.initial ?? '')
  const close = () => useQuestion.setState((state) => (state.question === question ? { question: undefined } : state))
  const confirm = useAction(() => onConfirm(text.trim()).then(close), { inline: true })
  return (
    <Dialog title={title} onClose={close}>
      <Form className="stack" onSubmit={confirm.run}>
        {body && <p className="muted">{body}</p>}
        {field && (
          <TextField label={field.label} value={text} onValue={setText} autoFocus onFocus={(e) => e.target.select()} />
        )}
        {confirm.error && <Callout tone="danger">{confirm.error.message}</Callout>}
        <div className="dialog-actions">
          <Button onClick={close} autoFocus={!field}>
            Cancel
          </Button>
          <Button
            type="submit"
            variant={isDestructive ? 'danger' : 'primary'}
            isBusy={confirm.isBusy}
            disabled={field && !text.trim()}
          >
            {confirmLabel}
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}

export function Questions() {
  const { question } = useQuestion()
  return question && <QuestionDialog key={question.title} question={question} />
}
