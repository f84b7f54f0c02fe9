import { useEffect, useState } from 'react'
import { api } from '../sign-in/session'
import { Dialog } from '../ui/dialog'
import { Callout, Loading } from '../ui/feedback'
import { SecretAddress } from './secret-address'

async function makeLink() {
  const [{ url }, { toString: draw }] = await Promise.all([
    api<{ url: string }>('POST', '/api/sign-in-links'),
    import('qrcode'),
  ])
  return { url, image: `data:image/svg+xml,${encodeURIComponent(await draw(url, { type: 'svg' }))}` }
}

export function PhoneSignIn({ onClose }: { onClose(): void }) {
  const [link, setLink] = useState<{ url: string; image: string }>()
  const [error, setError] = useState<Error>()
  useEffect(() => void makeLink().then(setLink, setError), [])
  return (
    <Dialog title="Sign in a phone" onClose={onClose}>
      <p className="muted">Scan this with the phone’s camera. It works once, within 10 minutes.</p>
      {error && <Callout tone="danger">{error.message}</Callout>}
      {!link && !error && <Loading />}
      {link && <img className="qr-code" src={link.image} alt="QR code of the sign-in link" />}
      {link && <SecretAddress label="Link" url={link.url} />}
    </Dialog>
  )
}
