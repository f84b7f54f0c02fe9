import { useSyncExternalStore } from 'react'
import { create } from 'zustand'
import type { Attachment, Event } from '../../main/protocol'
import type { DeviceStateEvent, HubDevice } from '../../main/protocol/hub'
import { MAX_DOWNLOAD_BYTES } from '../../main/protocol/limits'
import { Connection } from '../connection/connection'
import { socketTransport } from '../connection/socket-transport'
import { promptCountOf } from '../prompts/needs-you'
import { api, useSession } from '../sign-in/session'
import { onVisibilityChange } from '../support/environment'

/** Each machine's socket reports on that machine. Only one that another browser has added needs this. */
const REFRESH_MS = 15_000

export interface Machine extends HubDevice {
  connection: Connection
  stop(): void
}

/** `machines` is absent until the hub has answered. */
export const useMachines = create<{ machines?: Machine[]; error?: Error }>(() => ({}))

let isFollowing = false
let latestRefresh: Promise<HubDevice[]> | undefined

async function upload(file: File): Promise<Attachment> {
  if (file.size > MAX_DOWNLOAD_BYTES) throw new Error(`${file.name} is over 100 MB.`)
  const { url, name } = await api<Attachment>('POST', `/api/files?name=${encodeURIComponent(file.name)}`, file)
  return { url, name }
}

function connect(device: HubDevice): Machine {
  const { secret } = useSession.getState()
  // A socket also ends when its machine is removed or this browser is signed out. The list tells which.
  const transport = socketTransport({ path: `/api/devices/${device.id}/ws`, secret, onDrop: refreshMachines })
  const connection = new Connection({ ...transport, upload }, device.id)
  connection.store.setState({ isMachineOnline: device.online })
  connection.onEvent((event: Event | DeviceStateEvent) => {
    if (event.type !== 'device_state') return
    const { name, online, lastSeenAt } = event
    connection.store.setState((state) => ({
      isMachineOnline: online,
      link: { state: online ? 'connected' : 'off' },
      device: { ...state.device, name },
    }))
    useMachines.setState(({ machines }) => ({
      machines: machines?.map((machine) =>
        machine.id === event.id ? { ...machine, name, online, lastSeenAt } : machine,
      ),
    }))
  })
  return { ...device, connection, stop: connection.start() }
}

function keepOnly(devices: HubDevice[] | undefined): void {
  const old = useMachines.getState().machines ?? []
  const machines = devices?.map((device) => old.find(({ id }) => id === device.id) ?? connect(device))
  for (const machine of old) if (!machines?.includes(machine)) machine.stop()
  useMachines.setState({ machines, error: undefined })
}

export async function refreshMachines(): Promise<void> {
  const refresh = api<HubDevice[]>('GET', '/api/devices')
  latestRefresh = refresh
  const isCurrent = () => isFollowing && refresh === latestRefresh
  await refresh.then(
    (devices) => isCurrent() && keepOnly(devices),
    (error) => isCurrent() && useMachines.setState({ error }),
  )
}

/** Keeps a connection to every machine, until the returned function is called. */
export function followMachines(): () => void {
  const refreshIfVisible = () => document.hidden || refreshMachines()
  const timer = setInterval(refreshIfVisible, REFRESH_MS)
  const stopWatching = onVisibilityChange(refreshIfVisible)
  isFollowing = true
  void refreshMachines()
  return () => {
    isFollowing = false
    clearInterval(timer)
    stopWatching()
    keepOnly(undefined)
  }
}

export const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0)

/** How many prompts wait on each machine. */
export function usePromptCounts(machines: Machine[]): number[] {
  const subscribe = (redraw: () => void) => {
    const stops = machines.map(({ connection }) => connection.store.subscribe(redraw))
    return () => {
      for (const stop of stops) stop()
    }
  }
  const count = () => machines.map(({ connection }) => promptCountOf(connection.store.getState()))
  // As text, the same counts are the same snapshot.
  return JSON.parse(useSyncExternalStore(subscribe, () => JSON.stringify(count())))
}
