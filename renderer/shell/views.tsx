import { lazy, Suspense, useDeferredValue } from 'react'
import { Redirect, Route, Switch, useLocation } from 'wouter'
import { Overview } from '../overview/overview'
import { ErrorBoundary } from '../ui/error-boundary'
import { Loading } from '../ui/feedback'
import { PANES, readSegment, routes } from './routes'

const WindowView = lazy(() => import('../windows/window-view'))
const NewWindow = lazy(() => import('../windows/new-window'))
const HistoryView = lazy(() => import('../history/history-view'))
const SessionView = lazy(() => import('../history/session-view'))
const SettingsView = lazy(() => import('../settings/settings-view'))

export function Views() {
  // Deferred, so that the old view stays while a new one's script loads: a fallback would show for 300 ms at least.
  const location = useDeferredValue(useLocation()[0])
  const view = /^\/([ws]\/[^/]+|[^/]*)/.exec(location)?.[0]
  return (
    <Suspense fallback={<Loading />}>
      <ErrorBoundary key={view}>
        <Switch location={location}>
          <Route path="/" component={Overview} />
          <Route path="/new/:cwd?">{({ cwd }) => <NewWindow cwd={readSegment(cwd)} />}</Route>
          <Route<{ windowId: string; pane?: string; file?: string }> path="/w/:windowId/:pane?/:file?">
            {({ windowId, pane, file }) => (
              <WindowView windowId={windowId} pane={PANES.find((name) => name === pane)} file={readSegment(file)} />
            )}
          </Route>
          <Route path="/s/:sessionId/:messageId?">
            {({ sessionId, messageId }) => <SessionView sessionId={sessionId} messageId={readSegment(messageId)} />}
          </Route>
          <Route path="/history/:cwd?">{({ cwd }) => <HistoryView cwd={readSegment(cwd)} />}</Route>
          <Route path="/settings" component={SettingsView} />
          <Redirect to={routes.overview} replace />
        </Switch>
      </ErrorBoundary>
    </Suspense>
  )
}
