import type { ReactNode } from 'react'

/** The part of a card that scrolls, so that its buttons stay in view. */
export function PromptBody({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, by keyboard too
    <div className="prompt-body" tabIndex={0}>
      {children}
    </div>
  )
}
