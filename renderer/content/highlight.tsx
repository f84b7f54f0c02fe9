import { type CSSProperties, useEffect, useState } from 'react'
import { baseName } from '../support/format'
import type { HighlightRequest, Token } from './highlight-worker'

/** Longer text stays plain: the worker would be busy with it for seconds. */
const MAX_LENGTH = 200_000

let worker: Worker | undefined
let queue: Promise<unknown> = Promise.resolve()

/** One at a time, so that what has scrolled away or grown by its turn is skipped. */
function highlight(request: HighlightRequest, signal: AbortSignal): Promise<Token[][] | undefined> {
  const result = queue.then(() =>
    signal.aborted
      ? undefined
      : new Promise<Token[][] | undefined>((resolve) => {
          worker ??= new Worker(new URL('./highlight-worker.ts', import.meta.url), { type: 'module' })
          worker.onmessage = ({ data }) => resolve(data)
          worker.postMessage(request)
        }),
  )
  queue = result
  return result
}

export const languageOfPath = (path: string): string => baseName(path).split('.').at(-1) ?? ''

/** Each line's tokens, once they are ready. After `code` changes they are the old code's for a moment. */
export function useTokens(code: string, language: string | undefined): Token[][] | undefined {
  const [tokens, setTokens] = useState<Token[][]>()
  useEffect(() => {
    if (!language || code.length > MAX_LENGTH) return
    const wanted = new AbortController()
    void highlight({ code, language: language.toLowerCase() }, wanted.signal).then((lines) => {
      if (!wanted.signal.aborted) setTokens(lines)
    })
    return () => wanted.abort()
  }, [code, language])
  return tokens
}

/** One line, in colour if these are its tokens. */
export function Line({ text, tokens }: { text: string; tokens?: Token[] }) {
  if (tokens?.map(([content]) => content).join('') !== text) return text
  return tokens.map(([content, light, dark], index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a token is known only by its place
    <span key={index} className="token" style={{ '--light': light, '--dark': dark } as CSSProperties}>
      {content}
    </span>
  ))
}
