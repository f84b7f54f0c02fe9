import './sign-in.css'
import { type ReactNode, useEffect, useState } from 'react'
import { useLocation, useRoute } from 'wouter'
import { Button } from '../ui/button'
import { Callout, Loading } from '../ui/feedback'
import { TextField } from '../ui/fields'
import { Form } from '../ui/form'
import { Logo } from '../ui/logo'
import { useAction } from '../ui/use-action'
import { checkSignIn, signIn, useSession } from './session'

type Server = 'local' | 'hub'

const ADVICE: Record<Server, ReactNode> = {
  local: (
    <>
      Run <code>claude-proxy token --link</code> on the machine and open the link that it prints, or paste the token
      from <code>claude-proxy token</code>.
    </>
  ),
  hub: 'Open the link that the hub printed when it started, scan the code in a browser that is signed in, or paste the hub’s token.',
}

function SignInForm({ server, linkError }: { server: Server; linkError?: Error }) {
  const [text, setText] = useState('')
  const submit = useAction(
    () => {
      const pasted = text.trim().replace(/^(["'])(.*)\1$/, '$2')
      const code = pasted.split('#/sign-in/')[1]
      return signIn(code ? { code } : { token: pasted })
    },
    { inline: true },
  )
  const error = submit.error ?? linkError
  return (
    <main className="sign-in">
      <Form className="stack" onSubmit={submit.run}>
        <Logo size={44} />
        <h1>Sign in to Claude Proxy</h1>
        <p className="muted">{ADVICE[server]}</p>
        <TextField label="Token or sign-in link" type="password" value={text} onValue={setText} autoFocus />
        {error && <Callout tone="danger">{error.message}</Callout>}
        <Button type="submit" variant="primary" isBusy={submit.isBusy} disabled={!text.trim()}>
          Sign in
        </Button>
      </Form>
    </main>
  )
}

/** Shows its children to a browser that is signed in. It also redeems `#/sign-in/<code>`. */
export function SignInGate({ server, children }: { server: Server; children: ReactNode }) {
  const { state } = useSession()
  const [, navigate] = useLocation()
  const code = useRoute('/sign-in/:code')[1]?.code
  const [linkError, setLinkError] = useState<Error>()

  useEffect(() => {
    if (!code) return void checkSignIn()
    void signIn({ code })
      .catch(setLinkError)
      .then(() => navigate('/', { replace: true }))
  }, [code, navigate])

  if (code || state === 'unknown') return <Loading>Signing in…</Loading>
  return state === 'signed_in' ? children : <SignInForm server={server} linkError={linkError} />
}
