import { Check, Copy, type LucideIcon } from 'lucide-react'
import { type ComponentProps, useState } from 'react'
import { Spinner } from './feedback'
import { showError } from './toasts'

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'danger' | 'ghost'
  icon?: LucideIcon
  isBusy?: boolean
}

export function Button({ variant, icon: Icon, isBusy, disabled, className = '', children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      disabled={disabled || isBusy}
      {...rest}
    >
      {isBusy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  )
}

export function IconButton({ label, className = '', ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="ghost" className={`icon-button ${className}`} aria-label={label} title={label} {...rest} />
}

export async function copyText(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text)
  // A page served over plain HTTP has only the older way.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  document.addEventListener('copy', fill, { once: true })
  if (!document.execCommand('copy'))
    throw new Error('This browser does not let the page copy. Select the text instead.')
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }) {
  const [isCopied, setCopied] = useState(false)
  const copy = async () => {
    await copyText(text)
    setCopied(true)
    setTimeout(() => setCopied(false), 1500)
  }
  return (
    <IconButton
      className="compact copy"
      icon={isCopied ? Check : Copy}
      label={isCopied ? 'Copied' : label}
      onClick={() => copy().catch(showError)}
    />
  )
}
