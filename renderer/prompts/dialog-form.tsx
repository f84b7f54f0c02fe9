import { WindowKeys } from '../terminal/key-row'
import { Screen } from '../ui/screen'
import { PromptBody } from './prompt-body'
import type { FormProps } from './prompt-card'

/** A line across the pane would wrap into several. */
const LONG_RULE = /([─╌]{40})[─╌]+/g

/** One of Claude's own dialogs, as its screen and the options that were read from it. */
export function DialogForm({ prompt: { promptId, options = [], screen }, windowId, answer }: FormProps) {
  return (
    <>
      <PromptBody>
        {screen && <Screen text={screen.replace(LONG_RULE, '$1')} />}
        {options.map((label, option) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an option is known by its number
          <button key={option} type="button" className="option" onClick={() => answer({ option })}>
            <kbd aria-hidden>{option + 1}</kbd>
            {label}
          </button>
        ))}
      </PromptBody>
      {windowId && <WindowKeys windowId={windowId} promptId={promptId} />}
    </>
  )
}
