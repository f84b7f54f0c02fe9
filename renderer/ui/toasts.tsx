import { CircleAlert, CircleCheck, X } from 'lucide-react'
import { create } from 'zustand'

const SHOWN_MS = { note: 3000, error: 10_000 }

interface Toast {
  kind: keyof typeof SHOWN_MS
  text: string
}

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

const dismiss = (toast: Toast) => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((t) => t !== toast) }))

function show(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter(({ text }) => text !== toast.text), toast] }))
  setTimeout(() => dismiss(toast), SHOWN_MS[toast.kind])
}

export const showNote = (text: string): void => show({ kind: 'note', text })

export const showError = (error: unknown): void =>
  show({ kind: 'error', text: error instanceof Error ? error.message : String(error) })

export function Toasts() {
  const { toasts } = useToasts()
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map((toast) => (
        <div className="toast row" key={toast.text}>
          {toast.kind === 'error' ? <CircleAlert className="danger" /> : <CircleCheck className="muted" />}
          <span className="grow">{toast.text}</span>
          <button
            type="button"
            className="button icon-button compact"
            data-variant="ghost"
            aria-label="Dismiss"
            onClick={() => dismiss(toast)}
          >
            <X />
          </button>
        </div>
      ))}
    </div>
  )
}
