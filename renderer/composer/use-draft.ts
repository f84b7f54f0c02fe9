import { useEffect, useState } from 'react'
import type { Attachment } from '../../main/protocol'
import { MAX_FILES_PER_MESSAGE } from '../../main/protocol/limits'
import { useConnection } from '../connection/context'
import { load, save } from '../support/storage'
import { showError } from '../ui/toasts'

export interface Draft {
  text: string
  files: Attachment[]
}

const EMPTY: Draft = { text: '', files: [] }

/** What is being written to a window. Attachments are uploaded at once, so that they too outlast a reload. */
export function useDraft(windowId: string) {
  const connection = useConnection()
  const key = `draft:${connection.scope}:${windowId}`
  const [draft, setDraft] = useState(() => load<Draft>(key) ?? EMPTY)
  const [uploading, setUploading] = useState<File[]>([])
  useEffect(() => save(key, draft.text || draft.files.length > 0 ? draft : undefined), [key, draft])

  async function upload(file: File) {
    try {
      const attachment = await connection.upload(file)
      setDraft((now) => ({ ...now, files: [...now.files, attachment] }))
    } catch (error) {
      showError(error)
    }
    setUploading((now) => now.filter((other) => other !== file))
  }

  return {
    ...draft,
    uploading,
    setText: (text: string) => setDraft((now) => ({ ...now, text })),
    /** Puts back text that could not be sent, ahead of anything written since. */
    restore: (text: string) => setDraft((now) => ({ ...now, text: now.text ? `${text}\n${now.text}` : text })),
    clear: () => setDraft(EMPTY),
    detach: (file: Attachment) => setDraft((now) => ({ ...now, files: now.files.filter((other) => other !== file) })),
    attach(files: File[]) {
      if (draft.files.length + uploading.length + files.length > MAX_FILES_PER_MESSAGE) {
        return showError(`A message can have ${MAX_FILES_PER_MESSAGE} attachments.`)
      }
      setUploading((now) => [...now, ...files])
      for (const file of files) void upload(file)
    },
  }
}
