import type { Completion } from './use-completions'

interface ListProps {
  id: string
  completions: Completion[]
  active: number
  onChoose(completion: Completion): void
}

const scrollTo = (option: HTMLElement | null) => option?.scrollIntoView({ block: 'nearest' })

/** The focus stays in the text box, which moves `active`. */
export function CompletionList({ id, completions, active, onChoose }: ListProps) {
  return (
    <div id={id} className="completions menu" role="listbox" aria-label="Completions" tabIndex={0}>
      {completions.map((completion, index) => (
        <button
          key={completion.text}
          id={`${id}-${index}`}
          ref={index === active ? scrollTo : undefined}
          type="button"
          role="option"
          className="menu-item"
          aria-selected={index === active}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(completion)}
        >
          <span className="truncate">{completion.label}</span>
          <span className="muted small truncate">{completion.hint}</span>
        </button>
      ))}
    </div>
  )
}
