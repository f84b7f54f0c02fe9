import { useState } from 'react'
import { Dialog } from '../ui/dialog'
import { Callout, Loading } from '../ui/feedback'
import { useWholeBlock } from './chat-context'
import type { BlockOf, Located } from './rows'

export function ImageRow({ image }: { image: Located<BlockOf<'image'>> }) {
  const { block, error } = useWholeBlock(image, true)
  const [isOpen, setOpen] = useState(false)
  if (error) return <Callout tone="danger">The image could not be loaded. {error.message}</Callout>
  const source = `data:${block.mediaType};base64,${block.data}`
  return (
    <>
      <button type="button" className="chat-image" aria-label="Open the image" onClick={() => setOpen(true)}>
        {block.data ? <img src={source} alt="" /> : <Loading />}
      </button>
      {isOpen && (
        <Dialog title="Image" className="wide" onClose={() => setOpen(false)}>
          <img className="media" src={source} alt="From the conversation" />
        </Dialog>
      )}
    </>
  )
}
