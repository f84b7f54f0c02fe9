import './ui/styles.css'
import { lazy, Suspense } from 'react'
import { createRoot } from 'react-dom/client'
import { Router } from 'wouter'
import { useHashLocation } from 'wouter/use-hash-location'
import { BrowserApp, DesktopApp } from './app/local-app'
import { SignInGate } from './sign-in/sign-in'
import { desktop } from './support/desktop'
import { followVisualViewport } from './support/environment'
import { Questions } from './ui/ask'
import { ErrorBoundary } from './ui/error-boundary'
import { followTheme } from './ui/theme'
import { Toasts } from './ui/toasts'

const Hub = location.pathname.startsWith('/agent') ? lazy(() => import('./hub')) : undefined

function App() {
  if (desktop) return <DesktopApp bridge={desktop} />
  return <SignInGate server={Hub ? 'hub' : 'local'}>{Hub ? <Hub /> : <BrowserApp />}</SignInGate>
}

followTheme()
followVisualViewport()
createRoot(document.getElementById('root') as HTMLElement).render(
  <Router hook={useHashLocation}>
    <ErrorBoundary>
      <Suspense>
        <App />
      </Suspense>
    </ErrorBoundary>
    <Questions />
    <Toasts />
  </Router>,
)
