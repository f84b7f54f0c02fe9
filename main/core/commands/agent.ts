import { ProxyError } from '../../protocol'
import type { Handlers } from '../handlers'
import type { Services } from '../services'

export const agentHandlers = ({ agent }: Services) =>
  ({
    async abort_run({ sessionId }) {
      if (!agent.isRunning(sessionId)) throw new ProxyError('not_found', 'No API run is at work in this session.')
      await agent.release(sessionId, { abort: true })
    },
    open_shell: ({ streamId, ...shell }, caller) =>
      caller.streams.open(streamId, (viewer) => agent.shells.open(shell, viewer)),
  }) satisfies Partial<Handlers>
