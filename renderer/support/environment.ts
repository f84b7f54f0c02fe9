import { useCallback, useSyncExternalStore } from 'react'
import type { StoreApi } from 'zustand'

export function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener)
  return () => document.removeEventListener('visibilitychange', listener)
}

export const usePageVisible = (): boolean => useSyncExternalStore(onVisibilityChange, () => !document.hidden)

/** Like zustand's useStore, but a hidden page is not drawn again until it shows. */
export function useVisibleStore<State, Slice>(store: StoreApi<State>, select: (state: State) => Slice): Slice {
  const subscribe = useCallback(
    (redraw: () => void) => {
      const redrawIfVisible = () => document.hidden || redraw()
      const stops = [store.subscribe(redrawIfVisible), onVisibilityChange(redrawIfVisible)]
      return () => {
        for (const stop of stops) stop()
      }
    },
    [store],
  )
  return useSyncExternalStore(subscribe, () => select(store.getState()))
}

function mediaQueryHook(query: string): () => boolean {
  const media = matchMedia(query)
  const subscribe = (listener: () => void) => {
    media.addEventListener('change', listener)
    return () => media.removeEventListener('change', listener)
  }
  return () => useSyncExternalStore(subscribe, () => media.matches)
}

/** The same width as in the style sheets. */
export const useIsPhone = mediaQueryHook('(max-width: 760px)')

export const MODIFIER_KEY = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl '

/** iOS lays its keyboard over the page instead of shrinking it, which would hide the composer. */
export function followVisualViewport(): void {
  const viewport = window.visualViewport
  const apply = () => {
    if (viewport?.scale !== 1) return
    document.documentElement.style.setProperty('--viewport-height', `${viewport.height}px`)
    window.scrollTo(0, 0)
  }
  viewport?.addEventListener('resize', apply)
}
