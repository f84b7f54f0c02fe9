import { create } from 'zustand'
import { load, save } from '../support/storage'

interface Session {
  secret?: string
  /** `unknown` until a page with no secret has learnt whether the server wants one. */
  state: 'unknown' | 'signed_in' | 'signed_out'
}

export const useSession = create<Session>(() => {
  const secret = load<string>('secret')
  return { secret, state: secret ? 'signed_in' : 'unknown' }
})

function setSecret(secret: string | undefined): void {
  save('secret', secret)
  useSession.setState({ secret, state: secret ? 'signed_in' : 'signed_out' })
}

/** Calls the server that this page came from. A Blob is sent as it is, any other body as JSON. A 401 signs out. */
export async function api<Result>(method: string, path: string, body?: unknown): Promise<Result> {
  const { secret } = useSession.getState()
  const isJson = body !== undefined && !(body instanceof Blob)
  const response = await fetch(path, {
    method,
    headers: {
      ...(secret && { authorization: `Bearer ${secret}` }),
      ...(body !== undefined && { 'content-type': isJson ? 'application/json' : 'application/octet-stream' }),
    },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error('The server cannot be reached. Check that it is running, then try again.')
  })
  const answer = await response.json().catch(() => undefined)
  if (response.ok) return answer
  const isCurrentSecret = secret === useSession.getState().secret
  if (response.status === 401 && path !== '/api/sign-in' && isCurrentSecret) setSecret(undefined)
  throw new Error(answer?.message ?? answer?.error ?? `The server answered ${response.status}.`)
}

export async function signIn(proof: { code: string } | { token: string }): Promise<void> {
  setSecret((await api<{ secret: string }>('POST', '/api/sign-in', proof)).secret)
}

/** A server that cannot be reached has signed nobody out. */
export async function checkSignIn(): Promise<void> {
  await api('GET', '/api/browsers').catch(() => {})
  if (useSession.getState().state === 'unknown') useSession.setState({ state: 'signed_in' })
}
