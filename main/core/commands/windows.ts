import { findTranscript } from '../../claude/paths'
import { plainLines } from '../../claude/screen'
import { ProxyError } from '../../protocol'
import { interrupt, sendKey, setPermissionMode } from '../../windows/keys'
import { Sending } from '../../windows/sending'
import type { Handlers } from '../handlers'
import type { Services } from '../services'

export function windowHandlers({ host, windows, prompts, elsewhere }: Services) {
  const sending = new Sending(windows, host)
  const running = (windowId: string) => windows.get(windowId).requireRunning()

  return {
    create_window: (request) => windows.create(request),
    send_message: (message) => sending.message(message),
    cancel_message: ({ deliveryId }) => sending.cancel(deliveryId),
    send_command: async (command) => void (await sending.command('command', command)),
    send_command_capture: async (command) => ({
      windowId: command.windowId,
      output: await sending.command('capture', command),
    }),
    send_key: ({ windowId, key, promptId }) => sendKey(running(windowId), key, promptId),
    answer: ({ promptId, ...answer }) => prompts.answer(promptId, answer),
    interrupt: ({ windowId }) => interrupt(running(windowId)),
    set_permission_mode: ({ windowId, permissionMode }) => setPermissionMode(running(windowId), permissionMode),
    rename_window: ({ windowId, name }) => windows.rename(windowId, name),
    revive_window: ({ windowId }) => windows.revive(windowId),
    kill_window: ({ windowId }) => windows.kill(windowId),
    async request_screenshot({ windowId }) {
      const { lines, cols, rows } = await running(windowId).claude.pane.capture()
      return { windowId, text: plainLines(lines).join('\n'), ansi: lines.join('\n'), cols, rows }
    },
    async get_attach_command({ windowId }) {
      await windows.revive(windowId)
      return { windowId, argv: await windows.tmux.attachCommand(running(windowId).claude.pane, windowId) }
    },
    async take_over_session({ sessionId }) {
      const cwd = await elsewhere.end(sessionId, (cwd) => {
        if (findTranscript(host.claudeConfigDir, sessionId, cwd)) return
        throw new ProxyError(
          'not_found',
          'That session has no messages yet, so there is nothing to take over. Open a new window.',
        )
      })
      return windows.create({ cwd, resumeSessionId: sessionId })
    },
  } satisfies Partial<Handlers>
}
