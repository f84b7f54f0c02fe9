import { create } from 'zustand'
import { load, save } from '../support/storage'

export type Theme = 'system' | 'light' | 'dark'

export const useTheme = create<Theme>(() => load<Theme>('theme') ?? 'system')

export function setTheme(theme: Theme): void {
  save('theme', theme)
  useTheme.setState(theme, true)
}

export function followTheme(): void {
  const systemDark = matchMedia('(prefers-color-scheme: dark)')
  const apply = () => {
    const theme = useTheme.getState()
    document.documentElement.dataset.theme = theme === 'system' ? (systemDark.matches ? 'dark' : 'light') : theme
  }
  systemDark.addEventListener('change', apply)
  useTheme.subscribe(apply)
  apply()
}
