import { useConnection } from '../connection/context'
import { KeyRow } from '../terminal/key-row'
import { showError } from '../ui/toasts'
import { PromptBody } from './prompt-body'
import type { FormProps } from './prompt-card'

/** One of Claude's own dialogs, as its screen and the options that were read from it. */
export function DialogForm({ prompt: { promptId, options = [], screen }, windowId, answer }: FormProps) {
  const connection = useConnection()
  return (
    <>
      <PromptBody>
        {screen && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, by keyboard too
          <pre className="screen" tabIndex={0}>
            {screen.replace(/^\s*\n|\s+$/g, '').replace(/\n\s*\n(\s*\n)+/g, '\n\n')}
          </pre>
        )}
        {options.map((label, option) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an option is known by its number
          <button key={option} type="button" className="option" onClick={() => answer({ option })}>
            <kbd aria-hidden>{option + 1}</kbd>
            {label}
          </button>
        ))}
      </PromptBody>
      {windowId && (
        <KeyRow onKey={({ name }) => connection.call('send_key', { windowId, key: name, promptId }).catch(showError)} />
      )}
    </>
  )
}
