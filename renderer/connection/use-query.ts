import { useCallback, useEffect, useState } from 'react'
import type { Answer, CommandInput, CommandType } from '../../main/protocol'
import type { CommandError } from './connection'
import { useConnection, useMachine } from './context'

export interface Query<Data> {
  data?: Data
  error?: CommandError
  isLoading: boolean
  reload(): void
}

interface QueryOptions {
  /** Asks again when this changes. */
  revision?: unknown
  /** For what is asked on each key. */
  typingDelayMs?: number
  /** Shows the last answer until the one for new fields is in. The default while typing. */
  keepsLast?: boolean
}

/** The answer to a command that only reads, kept fresh across reconnections. Without `fields` it asks nothing. */
export function useQuery<T extends CommandType>(
  type: T,
  fields: CommandInput<T> | undefined,
  { revision, typingDelayMs, keepsLast = typingDelayMs !== undefined }: QueryOptions = {},
): Query<Answer<T>> {
  const connection = useConnection()
  const epoch = useMachine((state) => state.epoch)
  const key = fields && JSON.stringify(fields)
  const [attempt, setAttempt] = useState(0)
  const [result, setResult] = useState<{ key: string; attempt: number; data?: Answer<T>; error?: CommandError }>()

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new revision is a reason to ask again
  useEffect(() => {
    if (!key || epoch === 0) return
    let isCurrent = true
    const ask = () =>
      connection.call(type, JSON.parse(key)).then(
        (data) => isCurrent && setResult({ key, attempt, data }),
        (error) => isCurrent && setResult({ key, attempt, error }),
      )
    const timer = typingDelayMs ? setTimeout(ask, typingDelayMs) : void ask()
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [connection, type, key, epoch, attempt, revision, typingDelayMs])

  const shown = key && (result?.key === key || keepsLast) ? result : undefined
  return {
    data: shown?.data,
    error: shown?.error,
    isLoading: key !== undefined && (result?.key !== key || result.attempt !== attempt),
    reload: useCallback(() => setAttempt((count) => count + 1), []),
  }
}
