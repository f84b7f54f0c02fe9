import './hub.css'
import { useEffect } from 'react'
import { Redirect, Route, Switch } from 'wouter'
import { Callout, Loading } from '../ui/feedback'
import { Home } from './home'
import { MachinePage } from './machine-page'
import { followMachines, useMachines } from './machines'
import { installApp } from './pwa'

export default function Hub() {
  const { machines, error } = useMachines()
  useEffect(followMachines, [])
  useEffect(installApp, [])

  if (!machines) return error ? <Callout tone="danger">{error.message}</Callout> : <Loading />
  return (
    <Switch>
      <Route path="/d/:id" nest>
        {({ id }) => {
          const machine = machines.find((machine) => machine.id === id)
          return machine ? <MachinePage machine={machine} machines={machines} /> : <Redirect to="~/" replace />
        }}
      </Route>
      <Route>
        <Home machines={machines} error={error} />
      </Route>
    </Switch>
  )
}
