import { Mirror } from '../../tmux/mirror'
import type { Handlers } from '../handlers'
import type { Services } from '../services'

export const terminalHandlers = ({ windows }: Services) =>
  ({
    open_mirror: ({ streamId, windowId }, caller) =>
      caller.streams.open(streamId, async (viewer) => {
        const { pane, keyboard } = windows.get(windowId).requireRunning().claude
        const mirror = new Mirror(pane, viewer)
        return {
          // Waits for a message that is being typed, so that the two never mix.
          input: (data) => keyboard.runExclusive(() => pane.write(data)),
          acknowledge: (length) => mirror.acknowledge(length),
          close: () => mirror.close(),
        }
      }),
    terminal_input: async ({ streamId, data }, caller) => (await caller.streams.get(streamId)).input(data),
    terminal_resize: async ({ streamId, cols, rows }, caller) =>
      (await caller.streams.get(streamId)).resize?.(cols, rows),
    // An acknowledgement may cross the end of its stream.
    terminal_ack: async ({ streamId, length }, caller) => (await caller.streams.find(streamId))?.acknowledge(length),
    close_terminal: ({ streamId }, caller) => caller.streams.close(streamId),
  }) satisfies Partial<Handlers>
