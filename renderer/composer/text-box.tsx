import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from 'react'
import type { WindowInfo } from '../../main/protocol'
import { useIsPhone } from '../support/environment'
import { CompletionList } from './completion-list'
import { triggerOf } from './syntax'
import { type Completion, useCompletions } from './use-completions'

/** Safari ends a composition before the Enter that confirms it, which then has only this code to show for it. */
const IME_KEY_CODE = 229

interface TextBoxProps {
  window: WindowInfo
  text: string
  placeholder: string
  onText(text: string): void
  onSend(text: string): void
  onFiles(files: File[]): void
}

export function TextBox({ window, text, placeholder, onText, onSend, onFiles }: TextBoxProps) {
  const listId = useId()
  const box = useRef<HTMLTextAreaElement>(null)
  const isPhone = useIsPhone()
  /** Absent while completions are put away. */
  const [caret, setCaret] = useState<number>()
  const [moved, setMoved] = useState(0)
  const caretToRestore = useRef<number>(undefined)
  const trigger = caret === undefined ? undefined : triggerOf(text.slice(0, caret))
  const completions = useCompletions(window, trigger)
  const active = Math.min(moved, completions.length - 1)

  useLayoutEffect(() => {
    if (caretToRestore.current !== undefined)
      box.current?.setSelectionRange(caretToRestore.current, caretToRestore.current)
    caretToRestore.current = undefined
  })

  function edit(newText: string, newCaret: number) {
    onText(newText)
    setCaret(newCaret)
    setMoved(0)
  }

  function choose(completion: Completion, mayRun = true) {
    const start = text.slice(0, trigger?.start) + completion.text
    const rest = text.slice(caret)
    if (completion.runs && mayRun) return onSend(start + rest)
    caretToRestore.current = start.length
    edit(start + rest, start.length)
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE || event.shiftKey) return
    const completion = completions[active]
    const actions: Record<string, () => void> = completion
      ? {
          ArrowDown: () => setMoved((active + 1) % completions.length),
          ArrowUp: () => setMoved((active + completions.length - 1) % completions.length),
          Escape: () => setCaret(undefined),
          Tab: () => choose(completion, false),
          Enter: () => choose(completion),
        }
      : { Enter: () => onSend(text) }
    const action = actions[event.key]
    if (!action) return
    event.preventDefault()
    action()
  }

  return (
    <>
      {active >= 0 && <CompletionList id={listId} completions={completions} active={active} onChoose={choose} />}
      <div className="text-box" data-text={text.slice(0, 4000)}>
        <textarea
          ref={box}
          rows={1}
          value={text}
          placeholder={placeholder}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={active >= 0 ? listId : undefined}
          aria-activedescendant={active >= 0 ? `${listId}-${active}` : undefined}
          enterKeyHint="send"
          // biome-ignore lint/a11y/noAutofocus: a chat is opened to write in it, though a phone's keyboard would cover it
          autoFocus={!isPhone}
          onChange={({ target }) => edit(target.value, target.selectionStart)}
          onSelect={({ currentTarget }) => caret !== undefined && setCaret(currentTarget.selectionStart)}
          onKeyDown={onKeyDown}
          onBlur={({ relatedTarget }) => relatedTarget?.id !== listId && setCaret(undefined)}
          onPaste={(event) => {
            const { files, types } = event.clipboardData
            // Office programs add a picture of the text that was copied.
            if (files.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return
            event.preventDefault()
            onFiles([...files])
          }}
        />
      </div>
    </>
  )
}
