import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { IconButton } from './button'

interface DialogProps {
  title: string
  onClose(): void
  className?: string
  children: ReactNode
}

/** A modal layer with no look of its own. It is open while mounted, and gives the focus back afterwards. */
export function Modal({ title, onClose, className, children }: DialogProps) {
  const [opener] = useState(document.activeElement)
  const restoreFocus = (event: Event) => {
    event.preventDefault()
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus()
  }
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content className={className} aria-describedby={undefined} onCloseAutoFocus={restoreFocus}>
          <Radix.Title hidden>{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}

export function Dialog({ title, onClose, className = '', children }: DialogProps) {
  return (
    <Modal title={title} onClose={onClose} className={`dialog ${className}`}>
      <header className="row">
        <h2 className="grow truncate">{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body stack">{children}</div>
    </Modal>
  )
}
