import { createContext, useContext } from 'react'

export type Overlay = 'navigation' | 'palette'

/** Opens one of the dashboard's layers. */
export const OverlayContext = createContext<(overlay?: Overlay) => void>(() => {})

/** Given where a dashboard is one of several: its machine's name, and how many prompts wait on the others. */
export const HubContext = createContext<{ machine: string; waitingElsewhere: number } | undefined>(undefined)

export const useSetOverlay = () => useContext(OverlayContext)
