import { createContext, type ReactNode, useContext } from 'react'

/** Opens a file that Claude names, as a path with an optional `:line`. Absent where there is no project to look in. */
export const OpenFileContext = createContext<((reference: string) => void) | undefined>(undefined)

export function FileLink({ reference, children }: { reference: string; children: ReactNode }) {
  const openFile = useContext(OpenFileContext)
  if (!openFile) return children
  return (
    <button type="button" className="file-link" onClick={() => openFile(reference)}>
      {children}
    </button>
  )
}
