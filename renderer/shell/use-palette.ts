import { useEffect, useState } from 'react'
import { showError } from '../ui/toasts'

function isPaletteKey({ key, metaKey, ctrlKey, shiftKey, target }: KeyboardEvent): boolean {
  // In a terminal, plain Ctrl+K belongs to the program.
  const isInTerminal = target instanceof Element && target.closest('.xterm') !== null
  return key?.toLowerCase() === 'k' && (metaKey || (ctrlKey && (shiftKey || !isInTerminal)))
}

/** The palette, once its script is in. That loads as the modifier goes down, so that no key typed into it is lost. */
export function usePalette(isOpen: boolean, toggle: () => void) {
  const [module, setModule] = useState<typeof import('../palette/palette')>()

  useEffect(() => {
    const load = () => import('../palette/palette').then(setModule)
    if (isOpen) load().catch(showError)
    const onKey = (event: KeyboardEvent) => {
      if (event.key === 'Meta' || event.key === 'Control') load().catch(() => {})
      if (!isPaletteKey(event)) return
      event.preventDefault()
      event.stopPropagation()
      toggle()
    }
    window.addEventListener('keydown', onKey, true)
    return () => window.removeEventListener('keydown', onKey, true)
  }, [isOpen, toggle])

  return isOpen ? module?.default : undefined
}
