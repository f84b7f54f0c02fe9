import { CopyButton } from '../ui/button'
import { Callout } from '../ui/feedback'
import { TextField } from '../ui/fields'

const isLocal = (url: string) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname)

/** An address with a secret in it, to be taken to another machine. */
export function SecretAddress({ label, url, hint }: { label: string; url: string; hint?: string }) {
  return (
    <>
      <TextField
        label={label}
        value={url}
        hint={hint}
        readOnly
        onFocus={(event) => event.target.select()}
        action={<CopyButton text={url} label={`Copy the ${label.toLowerCase()}`} />}
      />
      {isLocal(url) && (
        <Callout tone="attention">
          This address works only on the hub’s own computer. For any other, put the hub behind an HTTPS proxy and set{' '}
          <code>PUBLIC_URL</code>.
        </Callout>
      )}
    </>
  )
}
