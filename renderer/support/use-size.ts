import { type RefObject, useEffect, useState } from 'react'

export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } | undefined {
  const [size, setSize] = useState<DOMRectReadOnly>()
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect))
    observer.observe(element.current as HTMLElement)
    return () => observer.disconnect()
  }, [element])
  return size
}
