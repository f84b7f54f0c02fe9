import './files.css'
import { Download, FileQuestion } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import type { Answer } from '../../main/protocol'
import { CodeFile } from '../content/code'
import { languageOfPath } from '../content/highlight'
import { baseName } from '../support/format'
import { Empty } from '../ui/feedback'

type File = Answer<'read_file'>

function toBytes(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length)
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index)
  return bytes
}

function BinaryFile({ name, bytes }: { name: string; bytes: Uint8Array<ArrayBuffer> }) {
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    const created = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }))
    setUrl(created)
    return () => URL.revokeObjectURL(created)
  }, [bytes])
  const download = (
    <a className="button" href={url} download={name}>
      <Download /> Download
    </a>
  )
  return (
    <Empty icon={FileQuestion} title="No preview" actions={download}>
      This file is not text, an image or audio.
    </Empty>
  )
}

function TextFile({ file: { path, data }, line }: { file: File; line?: number }) {
  const bytes = useMemo(() => toBytes(data), [data])
  const text = useMemo(() => (bytes.includes(0) ? undefined : new TextDecoder().decode(bytes)), [bytes])
  if (text === undefined) return <BinaryFile name={baseName(path)} bytes={bytes} />
  return <CodeFile code={text} language={languageOfPath(path)} markedLine={line} />
}

/** HTML is shown as its source. SVG is drawn in an <img>, which runs and loads nothing. */
export function FileViewer({ file, line }: { file: File; line?: number }) {
  const kind = file.mediaType.split('/')[0]
  if (kind !== 'image' && kind !== 'audio') return <TextFile key={file.path} file={file} line={line} />
  const source = `data:${file.mediaType};base64,${file.data}`
  return (
    <div className="media-frame">
      {kind === 'image' ? (
        <img className="media" src={source} alt={baseName(file.path)} />
      ) : (
        // biome-ignore lint/a11y/useMediaCaption: a project's file comes with none
        <audio className="media" src={source} controls />
      )}
    </div>
  )
}
