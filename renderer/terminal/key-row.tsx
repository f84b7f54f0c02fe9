import './key-row.css'
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft } from 'lucide-react'
import { useConnection } from '../connection/context'
import { showError } from '../ui/toasts'

/** `name` is tmux's, `bytes` what a terminal sends. */
const KEYS = [
  { name: 'Escape', label: 'Escape', face: 'esc', bytes: '\x1b' },
  { name: 'Tab', label: 'Tab', face: 'tab', bytes: '\t' },
  { name: 'BTab', label: 'Shift+Tab', face: '⇧tab', bytes: '\x1b[Z' },
  { name: 'Left', label: 'Left', face: <ArrowLeft />, bytes: '\x1b[D' },
  { name: 'Up', label: 'Up', face: <ArrowUp />, bytes: '\x1b[A' },
  { name: 'Down', label: 'Down', face: <ArrowDown />, bytes: '\x1b[B' },
  { name: 'Right', label: 'Right', face: <ArrowRight />, bytes: '\x1b[C' },
  { name: 'C-c', label: 'Ctrl+C', face: '^C', bytes: '\x03' },
  { name: 'Enter', label: 'Enter', face: <CornerDownLeft />, bytes: '\r' },
]

export type Key = (typeof KEYS)[number]

/** The keys that a phone's keyboard lacks. */
export function KeyRow({ onKey }: { onKey(key: Key): void }) {
  return (
    <fieldset className="key-row" aria-label="Keys">
      {KEYS.map((key) => (
        <button
          key={key.name}
          type="button"
          className="button"
          aria-label={key.label}
          // The focus stays where it is, and so the keyboard stays up.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onKey(key)}
        >
          {key.face}
        </button>
      ))}
    </fieldset>
  )
}

/** With `promptId`, a key is pressed only while that prompt is open. */
export function WindowKeys(target: { windowId: string; promptId?: string }) {
  const connection = useConnection()
  return <KeyRow onKey={({ name }) => connection.call('send_key', { ...target, key: name }).catch(showError)} />
}
