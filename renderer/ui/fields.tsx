import { ChevronDown } from 'lucide-react'
import { type ComponentProps, type ReactNode, useId } from 'react'

interface Labelled {
  label: string
  hint?: ReactNode
}

interface TextFieldProps extends Labelled, ComponentProps<'input'> {
  onValue?(value: string): void
  /** A button beside the input. */
  action?: ReactNode
}

export function TextField({ label, hint, onValue, action, ...rest }: TextFieldProps) {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <input
          id={id}
          className="input"
          aria-describedby={hint ? `${id}-hint` : undefined}
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => onValue?.(event.target.value)}
          {...rest}
        />
        {action}
      </div>
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  )
}

export interface Choice<Value extends string = string> {
  value: Value
  label: string
  hint?: string
}

interface SelectProps<Value extends string> {
  value: Value
  choices: Choice<Value>[]
  onValue(value: NoInfer<Value>): void
  id?: string
  'aria-label'?: string
}

export function Select<Value extends string>({ choices, onValue, ...rest }: SelectProps<Value>) {
  return (
    <div className="select">
      <select className="input" onChange={(event) => onValue(event.target.value as Value)} {...rest}>
        {choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </div>
  )
}

export function SelectField<Value extends string>({ label, ...rest }: SelectProps<Value> & { label: string }) {
  const id = useId()
  return (
    <div className="field grow">
      <label htmlFor={id}>{label}</label>
      <Select id={id} {...rest} />
    </div>
  )
}

interface SwitchProps extends Labelled {
  checked: boolean
  disabled?: boolean
  onValue(checked: boolean): void
}

export function SwitchField({ label, hint, checked, disabled, onValue }: SwitchProps) {
  const id = useId()
  return (
    <div className="row">
      <div className="grow">
        <label htmlFor={id}>{label}</label>
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      </div>
      <button
        id={id}
        type="button"
        role="switch"
        className="switch"
        aria-checked={checked}
        aria-describedby={`${id}-hint`}
        disabled={disabled}
        onClick={() => onValue(!checked)}
      />
    </div>
  )
}
