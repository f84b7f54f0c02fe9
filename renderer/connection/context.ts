import { createContext, useContext } from 'react'
import { useVisibleStore } from '../support/environment'
import type { Connection } from './connection'
import type { MachineState } from './state'

export const ConnectionContext = createContext<Connection | undefined>(undefined)

export function useConnection(): Connection {
  const connection = useContext(ConnectionContext)
  if (!connection) throw new Error('This component needs a ConnectionContext.')
  return connection
}

/** `select` must return something that is in the state, or a primitive: not a new array or object. */
export const useMachine = <Slice>(select: (state: MachineState) => Slice): Slice =>
  useVisibleStore(useConnection().store, select)

export const useIsReachable = (): boolean => useMachine((state) => state.phase === 'open' && state.isMachineOnline)
