import { findTranscript } from '../../claude/paths'
import { followSession } from '../../history'
import { MAX_FRAME_BYTES, ProxyError } from '../../protocol'
import type { Unsubscribe } from '../../support/emitter'
import type { Caller, Handlers } from '../handlers'
import type { Services } from '../services'

/** Of one client. Each holds a watcher. */
const MAX_FOLLOWED = 100

type Follows = Map<string, { count: number; stop: Unsubscribe }>

export function historyHandlers({ host, history, windows, runs, agent }: Services) {
  const followsByCaller = new WeakMap<Caller, Follows>()

  function followsOf(caller: Caller): Follows {
    const known = followsByCaller.get(caller)
    if (known) return known
    const follows: Follows = new Map()
    followsByCaller.set(caller, follows)
    caller.onClose(() => {
      for (const { stop } of follows.values()) stop()
    })
    return follows
  }

  /** A session has no transcript until its first prompt. */
  const isOpen = (sessionId: string) =>
    runs.get(sessionId) !== undefined || windows.list().some((window) => window.sessionId === sessionId)

  function checkNotInTerminal(sessionId: string): void {
    const window = windows.withSession(sessionId)
    if (window)
      throw new ProxyError('session_busy', `The session is open in the window ${window.name}. Close it first.`)
    const other = agent.otherClaudeIn(sessionId)
    if (other) throw new ProxyError('session_busy', `The session is open in process ${other.pid}. Exit it first.`)
  }

  return {
    list_projects: async () => ({ projects: await history.listProjects() }),
    link_project: async ({ cwd }) => ({ project: await history.linkProject(cwd) }),
    list_sessions: async (filter) => ({ sessions: await history.listSessions(filter) }),
    async get_session({ sessionId }) {
      const { path: _, ...session } = await history.getSession(sessionId)
      return { session }
    },
    rename_session: ({ sessionId, title }) => history.rename(sessionId, title),
    async delete_session(fields) {
      const id = (await history.findSession(fields.sessionId))?.id ?? fields.sessionId
      checkNotInTerminal(id)
      const wasRunning = runs.get(id) !== undefined
      await agent.release(id, { abort: true })
      checkNotInTerminal(id)
      if (!wasRunning || (await history.findSession(id))) await history.delete(id)
    },
    async get_messages({ sessionId, ...request }) {
      if (isOpen(sessionId) && !(await history.findSession(sessionId))) return { sessionId, messages: [] }
      return { sessionId, ...(await history.page(sessionId, request)) }
    },
    async get_block({ sessionId, messageId, index }) {
      const block = await history.block(sessionId, messageId, index)
      if (Buffer.byteLength(JSON.stringify(block)) < MAX_FRAME_BYTES - 1024) return { block }
      throw new ProxyError('too_large', 'The block is larger than a frame, which may have 32 MB.')
    },
    // Synchronous, so that an `unfollow_session` right behind it finds it done.
    follow_session({ sessionId }, caller) {
      const follows = followsOf(caller)
      const known = follows.get(sessionId)
      if (known) return void known.count++
      if (follows.size >= MAX_FOLLOWED)
        throw new ProxyError('too_many', `A client may follow ${MAX_FOLLOWED} sessions.`)
      if (!isOpen(sessionId) && !findTranscript(host.claudeConfigDir, sessionId)) {
        throw new ProxyError('not_found', `There is no session ${sessionId}.`)
      }
      const stop = followSession(host, sessionId, (message) =>
        caller.send({ type: 'session_message', sessionId, message }),
      )
      follows.set(sessionId, { count: 1, stop })
    },
    unfollow_session({ sessionId }, caller) {
      const follows = followsOf(caller)
      const follow = follows.get(sessionId)
      if (!follow || --follow.count > 0) return
      follow.stop()
      follows.delete(sessionId)
    },
    search: ({ query, limit }) => history.search(query, limit),
  } satisfies Partial<Handlers>
}
