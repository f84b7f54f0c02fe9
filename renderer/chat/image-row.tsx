import { useState } from 'react'
import { Dialog } from '../ui/dialog'
import { Callout, Loading } from '../ui/feedback'
import { useWholeBlock } from './chat-context'
import type { BlockOf, Located } from './rows'

/** A thumbnail that opens on a click. `data` is base64. */
export function Picture({ image }: { image?: { mediaType: string; data: string } }) {
  const [isOpen, setOpen] = useState(false)
  const source = image?.data ? `data:${image.mediaType};base64,${image.data}` : undefined
  return (
    <>
      <button type="button" className="chat-image" aria-label="Open the image" onClick={() => setOpen(true)}>
        {source ? <img src={source} alt="" /> : <Loading />}
      </button>
      {isOpen && (
        <Dialog title="Image" className="wide" onClose={() => setOpen(false)}>
          <img className="media" src={source} alt="From the conversation" />
        </Dialog>
      )}
    </>
  )
}

export function ImageRow({ image }: { image: Located<BlockOf<'image'>> }) {
  const { block, error } = useWholeBlock(image, true)
  if (error) return <Callout tone="danger">The image could not be loaded. {error.message}</Callout>
  return <Picture image={block} />
}
