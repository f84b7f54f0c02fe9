import { Paperclip, X } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { IconButton } from '../ui/button'
import { Spinner } from '../ui/feedback'
import type { useDraft } from './use-draft'

export function AttachmentChips({ draft }: { draft: ReturnType<typeof useDraft> }) {
  if (draft.files.length + draft.uploading.length === 0) return null
  return (
    <ul className="attachments row wrap small" aria-label="Attachments">
      {draft.files.map((file) => (
        <li key={file.url} className="row">
          <span className="truncate">{file.name}</span>
          <IconButton className="compact" icon={X} label={`Remove ${file.name}`} onClick={() => draft.detach(file)} />
        </li>
      ))}
      {draft.uploading.map((file, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pasted images all have one name
        <li key={index} className="row muted">
          <span className="truncate">{file.name}</span> <Spinner />
        </li>
      ))}
    </ul>
  )
}

export function AttachButton({ onFiles }: { onFiles(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])])
          target.value = ''
        }}
      />
    </>
  )
}

/** Takes files dropped anywhere on the page, and says whether some are being dragged over it. */
export function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false)
  useEffect(() => {
    const listening = new AbortController()
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      setDragging(event.type === 'dragover')
      if (event.type === 'drop') onFiles([...event.dataTransfer.files])
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const) window.addEventListener(type, onDrag, listening)
    return () => listening.abort()
  }, [onFiles])
  return isDragging
}
