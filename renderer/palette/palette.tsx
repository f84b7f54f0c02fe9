import './palette.css'
import { Command } from 'cmdk'
import { MessageSquare, Search, TextSearch } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useLocation } from 'wouter'
import type { IndexProgress } from '../../main/protocol'
import { useMachine } from '../connection/context'
import { useQuery } from '../connection/use-query'
import { routes } from '../shell/routes'
import { baseName, formatAge, withTilde } from '../support/format'
import { Modal } from '../ui/dialog'
import { Spinner } from '../ui/feedback'
import { Meter, StatusIcon } from '../windows/status'
import { useActions } from './use-actions'

const MAX_SESSIONS = 5
const MAX_HITS = 30

interface Item {
  id: string
  icon: ReactNode
  label: string
  hint?: string
  snippet?: string
  onSelect(): void
}

function Marked({ text, words }: { text: string; words: string[] }) {
  if (words.length === 0) return text
  const anyWord = new RegExp(`(${words.map((word) => word.replace(/[^\p{L}\p{N}]/gu, '.')).join('|')})`, 'giu')
  // biome-ignore lint/suspicious/noArrayIndexKey: a piece is known only by its place
  return text.split(anyWord).map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))
}

function Progress({ index: { done, total } }: { index: IndexProgress }) {
  const percent = total > 0 ? Math.floor((100 * done) / total) : 0
  return (
    <div className="palette-note row muted small" role="status">
      <span className="grow">Indexing your history, {percent}%. More may be found.</span>
      <Meter percent={percent} label="Search index" />
    </div>
  )
}

export default function Palette({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation()
  const [text, setText] = useState('')
  const [selected, setSelected] = useState('')
  const query = text.trim().slice(0, 500)
  const words = query
    .toLowerCase()
    .split(/[\s"]+/)
    .filter(Boolean)
  const { windows, device, index } = useMachine((state) => state)
  const actions = useActions()
  const sessions = useQuery('list_sessions', { limit: 500 })
  // While the index is being built, the search is repeated at each tenth of it.
  const revision = index && !index.complete && Math.floor((10 * index.done) / (index.total || 1))
  const search = useQuery('search', query.length > 1 ? { query, limit: MAX_HITS } : undefined, {
    typingDelayMs: 60,
    revision,
  })

  const matches = ({ label, hint }: Item) =>
    words.every((word) => `${label} ${hint ?? ''}`.toLowerCase().includes(word))
  const groups: Record<string, Item[]> = {
    Windows: windows
      .map(({ windowId, name, cwd, status }) => ({
        id: windowId,
        icon: <StatusIcon status={status} />,
        label: name,
        hint: withTilde(cwd, device.home),
        onSelect: () => navigate(routes.window(windowId)),
      }))
      .filter(matches),
    Actions: actions
      .map(({ icon: Icon, ...action }) => ({ ...action, id: action.label, icon: Icon && <Icon /> }))
      .filter(matches),
    Sessions: (sessions.data?.sessions ?? [])
      .filter(({ id }) => !windows.some((window) => window.sessionId === id))
      .map(({ id, title, cwd, lastModified }) => ({
        id,
        icon: <MessageSquare />,
        label: title,
        hint: baseName(cwd),
        lastModified,
        onSelect: () => navigate(routes.session(id)),
      }))
      .filter(matches)
      .slice(0, MAX_SESSIONS)
      .map((item) => ({ ...item, hint: `${item.hint} · ${formatAge(item.lastModified)}` })),
    Messages: (search.data?.hits ?? []).map(({ sessionId, messageId, title, cwd, snippet }) => ({
      id: `${sessionId}/${messageId}`,
      icon: <TextSearch />,
      label: title,
      hint: baseName(cwd),
      snippet,
      onSelect: () => navigate(routes.session(sessionId, messageId)),
    })),
  }
  const shown = Object.entries(groups).filter(([, items]) => items.length > 0)
  const ids = shown.flatMap(([, items]) => items.map(({ id }) => id))

  return (
    <Modal title="Search" className="dialog palette" onClose={onClose}>
      <Command
        label="Search"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={ids.includes(selected) ? selected : (ids[0] ?? '')}
        onValueChange={setSelected}
      >
        <div className="palette-input row">
          {search.isLoading ? <Spinner /> : <Search />}
          <Command.Input placeholder="Find a window, action or message" value={text} onValueChange={setText} />
        </div>
        <Command.List hidden={shown.length === 0} tabIndex={0}>
          {shown.map(([heading, items]) => (
            <Command.Group key={heading} heading={heading}>
              {items.map(({ id, icon, label, hint, snippet, onSelect }) => (
                <Command.Item
                  key={id}
                  value={id}
                  className="menu-item"
                  onSelect={() => {
                    onClose()
                    onSelect()
                  }}
                >
                  {icon}
                  <div className="grow">
                    <div className="row">
                      <span className="grow truncate">{label}</span>
                      <span className="palette-hint muted small truncate">{hint}</span>
                    </div>
                    {snippet && (
                      <p className="snippet muted small">
                        <Marked text={snippet} words={words} />
                      </p>
                    )}
                  </div>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {shown.length === 0 && (
          <p className="palette-empty muted">
            {search.isLoading ? 'Searching…' : 'Nothing found. Try fewer or other words.'}
          </p>
        )}
        {search.error && <p className="palette-note danger small">{search.error.message}</p>}
        {query && index && !index.complete && <Progress index={index} />}
      </Command>
    </Modal>
  )
}
