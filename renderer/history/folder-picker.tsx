import './history.css'
import { Clock, CornerLeftUp, Folder, type LucideIcon } from 'lucide-react'
import { useMachine } from '../connection/context'
import { useQuery } from '../connection/use-query'
import { desktop } from '../support/desktop'
import { useIsPhone } from '../support/environment'
import { baseName, parentOf, withTilde } from '../support/format'
import { Button } from '../ui/button'
import { TextField } from '../ui/fields'
import { Stepwise } from '../ui/stepwise'
import { showError } from '../ui/toasts'

const MAX_RECENT = 6

interface Suggestion {
  Icon: LucideIcon
  label: string
  hint?: string
  path: string
}

/** A path to type, with the machine's folders below it: recent ones at first, then those that the path leads to. */
export function FolderPicker({ value, onValue }: { value: string; onValue(path: string): void }) {
  const home = useMachine((state) => state.device.home)
  const isPhone = useIsPhone()
  const [, folder = '', start = ''] = /^(.*\/)?(.*)$/.exec(value.trim().replace(/^~$/, '~/')) ?? []
  const { data, error } = useQuery('list_directories', { path: folder || undefined }, { typingDelayMs: 30 })

  const matches = (name: string) => name.toLowerCase().includes(start.toLowerCase())
  const recent = folder ? [] : (data?.recent ?? []).filter((path) => matches(baseName(path))).slice(0, MAX_RECENT)
  const suggestions: Suggestion[] = [
    ...recent.map((path) => ({ Icon: Clock, label: baseName(path), hint: withTilde(path, home), path })),
    ...(data && folder && data.path !== '/' ? [{ Icon: CornerLeftUp, label: 'Up', path: parentOf(data.path) }] : []),
    ...(data?.dirs ?? [])
      .filter(({ name }) => matches(name))
      .map(({ name, path }) => ({ Icon: Folder, label: name, path })),
  ]
  const choose = (path: string) => onValue(withTilde(path, home).replace(/\/?$/, '/'))
  const browse = desktop && (
    <Button onClick={() => desktop?.pickFolder(data?.path).then((path) => path && choose(path), showError)}>
      Browse…
    </Button>
  )

  return (
    <div className="stack folder-picker">
      <TextField
        label="Folder"
        placeholder="Type a path, or pick one below"
        value={value}
        onValue={onValue}
        action={browse}
        autoFocus={!isPhone}
      />
      <fieldset className="card" aria-label="Folders">
        <Stepwise items={suggestions}>
          {({ Icon, label, hint, path }) => (
            <button key={`${hint}${path}`} type="button" className="nav-item" onClick={() => choose(path)}>
              <Icon /> <span className="truncate">{label}</span>
              <span className="grow truncate muted small">{hint}</span>
            </button>
          )}
        </Stepwise>
        {error && <p className="muted">{error.message}</p>}
        {data && suggestions.length === 0 && <p className="muted">No folders here. Type a path, such as ~/code.</p>}
      </fieldset>
    </div>
  )
}
