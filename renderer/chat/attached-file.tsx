import { Paperclip } from 'lucide-react'
import { useQuery } from '../connection/use-query'
import { FileLink } from '../content/file-link'
import { baseName } from '../support/format'
import { useChat } from './chat-context'
import { Picture } from './image-row'

/** A picture where it is one and can still be read; otherwise its name, which opens it. */
export function AttachedFile({ path }: { path: string }) {
  const { cwd } = useChat()
  const isImage = /\.(png|jpe?g|gif|webp)$/i.test(path)
  const { data, error } = useQuery('read_project_file', isImage && cwd ? { cwd, path } : undefined)
  if (isImage && cwd && !error) return <Picture image={data} />
  return (
    <FileLink reference={path}>
      <span className="row small">
        <Paperclip /> {baseName(path)}
      </span>
    </FileLink>
  )
}
