import { createContext, useContext } from 'react'

export type Overlay = 'navigation' | 'palette'

/** Opens one of the dashboard's layers. */
export const OverlayContext = createContext<(overlay?: Overlay) => void>(() => {})

export const useSetOverlay = () => useContext(OverlayContext)
