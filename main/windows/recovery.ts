import { copyFileSync, existsSync } from 'node:fs'
import { z } from 'zod'
import { findLiveSession, readLiveSession } from '../claude/live-sessions'
import { findTranscript } from '../claude/paths'
import { readBatch } from '../claude/transcript-tail'
import type { Host } from '../support/host'
import { readText, setAside } from '../support/state-file'
import type { PaneState, TmuxSession } from '../tmux/session'
import { newRecord } from './launcher'
import type { Roster } from './roster'
import { sessionMapPath, type WindowRecord } from './store'

/** claude-cli-proxy's hook has written both a bare id and an object. */
const sessionMap = z.record(
  z.string(),
  z.union([z.string(), z.object({ session_id: z.string() }).transform((entry) => entry.session_id)]).catch(''),
)

function readSessionMap(host: Host): [string, string][] {
  const path = sessionMapPath(host.stateDir)
  if (!existsSync(path)) return []
  try {
    const entries = Object.entries(sessionMap.parse(JSON.parse(readText(path))))
    // From here on the file is rewritten from our own state.
    if (entries.length > 0) copyFileSync(path, `${path}.imported-${Date.now()}`)
    return entries.filter(([windowId, sessionId]) => /^[\w-]+$/.test(windowId) && z.guid().safeParse(sessionId).success)
  } catch (error) {
    setAside(path, error, host)
    return []
  }
}

function cwdOf(path: string): string | undefined {
  for (let batch = readBatch(path, 0); batch.records.length > 0; batch = readBatch(path, batch.end)) {
    const cwd = batch.records.map(({ record }) => record.cwd).find((cwd) => typeof cwd === 'string')
    if (cwd) return cwd
  }
  return undefined
}

/**
 * Windows from `session_map.json`, under the same ids: claude-cli-proxy's, or ours where `windows.json` was damaged.
 * One whose Claude still runs in our tmux session is taken as it is; the others are stopped, and can be revived.
 */
async function importSessionMap(host: Host, tmux: TmuxSession, panes: PaneState[]): Promise<WindowRecord[]> {
  const configDir = host.claudeConfigDir
  const records: WindowRecord[] = []
  for (const [windowId, sessionId] of readSessionMap(host)) {
    const live = findLiveSession(configDir, sessionId)
    const path = findTranscript(configDir, sessionId)
    const cwd = live?.cwd ?? (path && cwdOf(path))
    if (!cwd) continue
    const found = panes.find(({ pane }) => live?.tmux?.endsWith(`.${pane.id}`))
    if (found && !found.stamp) {
      await tmux.adopt(found.pane, windowId)
      found.stamp = windowId
    }
    records.push(newRecord({ windowId, cwd, configDir, pid: found && live?.pid }, sessionId))
  }
  return records
}

/** A record for a pane that bears our stamp and that we have no record of. */
function recoverRecord(host: Host, { pane, stamp }: PaneState): WindowRecord | undefined {
  const live = /^[\w-]+$/.test(stamp) ? readLiveSession(host.claudeConfigDir, pane.pid) : undefined
  return live && newRecord({ windowId: stamp, cwd: live.cwd, configDir: host.claudeConfigDir }, live.sessionId)
}

/** Opens each stored window again, on its pane where that is still there. */
export async function restoreWindows(roster: Roster, tmux: TmuxSession, isBrief: boolean): Promise<void> {
  const { host, store } = roster
  const panes = (await tmux.list()) ?? []
  for (const record of store.isNew ? await importSessionMap(host, tmux, panes) : [])
    store.records.set(record.windowId, record)
  for (const state of panes.filter(({ stamp }) => stamp && !store.records.has(stamp))) {
    const record = recoverRecord(host, state)
    if (record) store.records.set(record.windowId, record)
  }
  for (const record of [...store.records.values()].filter(({ closedAt }) => !closedAt)) {
    const window = roster.add(record)
    const found = panes.find(({ stamp }) => stamp === window.id)
    if (found) await window.reattach(found.pane).refresh({ isSettled: true })
    // A subcommand may have been run with another tmux server in its environment, so it declares nothing lost.
    else if (!isBrief) {
      if (record.wasRunning) window.catchUp()
      roster.stop(window)
    }
  }
  store.save()
}
