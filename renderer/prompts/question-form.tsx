import { useId, useState } from 'react'
import type { Question } from '../../main/protocol'
import { Button } from '../ui/button'
import { Form } from '../ui/form'
import { PromptBody } from './prompt-body'
import type { FormProps } from './prompt-card'

interface Reply {
  chosen: string[]
  own: string
}

const NO_REPLY: Reply = { chosen: [], own: '' }

const textOf = ({ chosen, own }: Reply = NO_REPLY) => [...chosen, own.trim()].filter(Boolean).join(', ')

interface QuestionProps {
  question: Question
  reply?: Reply
  onReply(reply: Reply): void
}

function QuestionFields({ question: { question, options, multiSelect }, reply = NO_REPLY, onReply }: QuestionProps) {
  const name = useId()
  const choose = (label: string, isChosen: boolean) => {
    if (!multiSelect) return onReply({ chosen: [label], own: '' })
    const labels = options.map((option) => option.label)
    onReply({ ...reply, chosen: labels.filter((other) => (other === label ? isChosen : reply.chosen.includes(other))) })
  }
  return (
    <fieldset className="question">
      <legend>{question}</legend>
      {options.map(({ label, description }) => (
        <label key={label} className="option">
          <input
            type={multiSelect ? 'checkbox' : 'radio'}
            name={name}
            checked={reply.chosen.includes(label)}
            onChange={(event) => choose(label, event.target.checked)}
          />
          <span>
            {label} <span className="muted">{description}</span>
          </span>
        </label>
      ))}
      <input
        className="input"
        aria-label={`Your own answer to: ${question}`}
        placeholder="Something else…"
        value={reply.own}
        onChange={(event) => onReply({ chosen: multiSelect ? reply.chosen : [], own: event.target.value })}
      />
    </fieldset>
  )
}

export function QuestionForm({ prompt: { questions = [] }, answer }: FormProps) {
  const [replies, setReplies] = useState<Record<number, Reply>>({})
  const answers = questions.map(({ question }, index) => [question, textOf(replies[index])] as const)
  const answered = answers.filter(([, text]) => text).length
  return (
    <Form onSubmit={() => answer({ answers: Object.fromEntries(answers) })}>
      <PromptBody>
        {questions.map((question, index) => (
          <QuestionFields
            key={question.question}
            question={question}
            reply={replies[index]}
            onReply={(reply) => setReplies({ ...replies, [index]: reply })}
          />
        ))}
      </PromptBody>
      <div className="prompt-actions">
        {questions.length > 1 && (
          <span className="grow muted small truncate">
            {answered} of {questions.length}
          </span>
        )}
        <Button onClick={() => answer({ decision: 'deny', message: 'The user chose not to answer.' })}>Skip</Button>
        <Button type="submit" variant="primary" disabled={answered < questions.length}>
          Send answer
        </Button>
      </div>
    </Form>
  )
}
