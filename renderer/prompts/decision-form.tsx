import { lazy, Suspense, useState } from 'react'
import { useMachine } from '../connection/context'
import { ToolInput, textField } from '../content/tool-input'
import { Button } from '../ui/button'
import { Form } from '../ui/form'
import { PromptBody } from './prompt-body'
import type { FormProps } from './prompt-card'

const Markdown = lazy(async () => ({ default: (await import('../content/markdown')).Markdown }))

const WORDS = {
  permission: { allow: 'Allow', always: 'Always allow', deny: 'Deny', note: 'Deny with a note' },
  plan: { allow: 'Approve', always: 'Approve, accept edits', deny: 'Keep planning', note: 'Say what to change' },
}

/** A permission or a plan. */
export function DecisionForm({ prompt, cwd, answer }: FormProps) {
  const [note, setNote] = useState('')
  const home = useMachine((state) => state.device.home)
  const isPlan = prompt.kind === 'plan'
  const words = isPlan ? WORDS.plan : WORDS.permission
  const purpose = prompt.tool?.name === 'Bash' && textField(prompt.tool.input, 'description')
  const message = note.trim() || undefined
  return (
    <>
      <PromptBody>
        {purpose && <p className="muted">{purpose}</p>}
        {isPlan && (
          <Suspense fallback={<pre>{prompt.plan}</pre>}>
            <Markdown text={prompt.plan || 'The plan is in the terminal.'} />
          </Suspense>
        )}
        {!isPlan && prompt.tool && <ToolInput tool={prompt.tool} cwd={cwd} />}
        {!isPlan && prompt.alwaysAllows && (
          <p className="muted small">Always allow covers {prompt.alwaysAllows.replaceAll(` ${home}/`, ' ~/')}</p>
        )}
      </PromptBody>
      <Form className="prompt-actions" onSubmit={() => answer({ decision: 'deny', message })}>
        <input
          className="input"
          aria-label={words.note}
          placeholder={`${words.note}…`}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <Button type="submit" variant={message ? 'primary' : undefined}>
          {words.deny}
        </Button>
        {/* A note goes only with a refusal, so with one written, approving would drop it unread. */}
        {prompt.alwaysAllows && (
          <Button disabled={!!message} onClick={() => answer({ decision: 'allow_always' })}>
            {words.always}
          </Button>
        )}
        <Button
          variant={message ? undefined : 'primary'}
          disabled={!!message}
          onClick={() => answer({ decision: 'allow' })}
        >
          {words.allow}
        </Button>
      </Form>
    </>
  )
}
