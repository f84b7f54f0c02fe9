import type { ITerminalOptions, Terminal } from '@xterm/xterm'
import { type RefObject, useEffect, useState } from 'react'
import { useConnection, useIsReachable, useMachine } from '../connection/context'
import { usePageVisible } from '../support/environment'
import { attachStream, createTerminal, silenceReplies } from './stream'

/** Draws a window's pane into `host`, and streams it only while the page is visible. `options` must be a constant. */
export function useMirror(host: RefObject<HTMLElement | null>, windowId: string, options: ITerminalOptions) {
  const connection = useConnection()
  const epoch = useMachine((state) => state.epoch)
  const isReachable = useIsReachable()
  const isLive = usePageVisible() && isReachable
  const [terminal, setTerminal] = useState<Terminal>()
  const [size, setSize] = useState<{ cols: number; rows: number }>()
  const [failure, setFailure] = useState<string>()

  useEffect(() => {
    const created = createTerminal({ cols: 120, rows: 40, ...options })
    silenceReplies(created)
    created.open(host.current as HTMLElement)
    setTerminal(created)
    return () => created.dispose()
  }, [host, options])

  // biome-ignore lint/correctness/useExhaustiveDependencies: a stream does not outlast its epoch
  useEffect(() => {
    if (!terminal || !isLive) return
    setFailure(undefined)
    return attachStream(connection, terminal, {
      open: (streamId) => connection.call('open_mirror', { streamId, windowId }),
      onReset: () => setSize({ cols: terminal.cols, rows: terminal.rows }),
      onEnd: (reason) => setFailure(reason ?? 'The pane has ended.'),
    }).close
  }, [connection, terminal, windowId, isLive, epoch])

  return { terminal, size, failure: isReachable ? failure : 'The terminal is back once the machine is connected.' }
}
