import './files.css'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'

export interface FilePaneProps {
  cwd: string
  /** The chosen file. */
  path?: string
  routeTo(path?: string): string
  /** Changes when Claude may have changed the files. */
  revision: unknown
}

interface SplitProps extends Pick<FilePaneProps, 'path' | 'routeTo'> {
  list: ReactNode
  children: ReactNode
}

/** A list of files and the chosen one: side by side where there is room, else one at a time. */
export function Split({ path, routeTo, list, children }: SplitProps) {
  return (
    <div className="split" data-chosen={path !== undefined}>
      <div className="split-list">{list}</div>
      {path && (
        <div className="split-detail">
          <div className="pane-bar top row">
            <span className="grow truncate mono">{path.replace(/^\//, '')}</span>
            <Link href={routeTo()} className="button icon-button compact" data-variant="ghost" aria-label="Close file">
              <X />
            </Link>
          </div>
          {children}
        </div>
      )}
    </div>
  )
}
