import { SquareTerminal } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { useStore } from 'zustand'
import { useConnection } from '../connection/context'
import { useIsPhone } from '../support/environment'
import { useSize } from '../support/use-size'
import { Button } from '../ui/button'
import { Callout } from '../ui/feedback'
import { KeyRow } from './key-row'
import { shellOf } from './shells'

export default function ShellPane({ windowId, cwd }: { windowId: string; cwd: string }) {
  const shell = shellOf(useConnection(), windowId, cwd)
  const { ended } = useStore(shell.store)
  const isPhone = useIsPhone()
  const frame = useRef<HTMLDivElement>(null)
  const room = useSize(frame)

  useEffect(() => {
    shell.showIn(frame.current as HTMLElement)
    if (!isPhone && !ended) shell.terminal.focus()
  }, [shell, isPhone, ended])
  useEffect(() => room && shell.fit(), [shell, room])

  const restart = (
    <Button className="compact" onClick={() => shell.start()}>
      Start a new shell
    </Button>
  )
  return (
    <>
      {ended && (
        <Callout icon={SquareTerminal} actions={restart}>
          {ended}
        </Callout>
      )}
      <div ref={frame} className="terminal-frame fitted" />
      {isPhone && <KeyRow onKey={({ bytes }) => shell.terminal.input(bytes)} />}
    </>
  )
}
