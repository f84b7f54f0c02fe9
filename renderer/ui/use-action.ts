import { useState } from 'react'
import { showError } from './toasts'

/** Runs something that the user asked for. A failure is a toast, or with `inline` is left in `error`. */
export function useAction<Arguments extends unknown[]>(
  action: (...args: Arguments) => Promise<unknown>,
  { inline = false } = {},
) {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false })
  async function run(...args: Arguments): Promise<void> {
    setState({ isBusy: true })
    try {
      await action(...args)
      setState({ isBusy: false })
    } catch (error) {
      setState({ isBusy: false, error: error as Error })
      if (!inline) showError(error)
    }
  }
  return { ...state, run, clearError: () => setState((now) => ({ ...now, error: undefined })) }
}
