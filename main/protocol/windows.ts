import { z } from 'zod'
import { command, event, folderPath, sessionId, windowId } from './define'
import { MAX_FILES_PER_MESSAGE } from './limits'
import { message } from './messages'
import { prompt, promptAnswer } from './prompts'

export const windowStatus = z.enum(['starting', 'idle', 'thinking', 'tool_use', 'waiting', 'stopped'])
export type WindowStatus = z.infer<typeof windowStatus>

/** The CLI shows `default` as "manual", and takes either name. */
export const permissionMode = z.enum([
  'default',
  'manual',
  'acceptEdits',
  'plan',
  'auto',
  'dontAsk',
  'bypassPermissions',
])
export type PermissionMode = z.infer<typeof permissionMode>

export const statusLine = z.object({
  project: z.string().nullable(),
  model: z.string().nullable(),
  contextPercent: z.number().nullable(),
  sessionPercent: z.number().nullable(),
  weekPercent: z.number().nullable(),
  /** Epoch milliseconds. */
  sessionResetsAt: z.number().nullable(),
  weekResetsAt: z.number().nullable(),
  permissionMode: z.string().nullable(),
  costUsd: z.number().nullable(),
})
export type StatusLine = z.infer<typeof statusLine>

export const windowInfo = z.object({
  windowId: z.string(),
  chatId: z.union([z.string(), z.number()]).optional(),
  sessionId: z.string(),
  cwd: z.string(),
  name: z.string(),
  status: windowStatus,
  detail: z.string().optional(),
  statusLine: statusLine.optional(),
  prompt: prompt.optional(),
  /** The position after the window's newest message. */
  cursor: z.string(),
})
export type WindowInfo = z.infer<typeof windowInfo>

export const delivery = z.object({
  windowId: z.string(),
  deliveryId: z.string(),
  state: z.enum(['queued', 'accepted', 'failed']),
  /** Why it failed, or why it is still queued where no prompt explains that. */
  reason: z.string().optional(),
  /** Accepted, and its `message` is still to come. */
  unread: z.literal(true).optional(),
  /** The start of the text, so that any client can show what is waiting. */
  preview: z.string().optional(),
})
export type Delivery = z.infer<typeof delivery>

export const attachment = z.object({ url: z.string().max(8192), name: z.string().max(1024) })
export type Attachment = z.infer<typeof attachment>

const windowName = z.string().trim().min(1).max(200)
const changes = true

export const windowCommands = {
  create_window: command(
    'Starts Claude in a new window. For a session that is already in a window, answers with that window.',
    {
      cwd: folderPath,
      chatId: z.union([z.string().max(200), z.number()]).optional(),
      resumeSessionId: sessionId.optional(),
      name: windowName.optional(),
      model: z.string().trim().min(1).max(200).optional(),
      permissionMode: permissionMode.optional(),
      /** The name of a new git worktree to work in. */
      worktree: z
        .string()
        .trim()
        .regex(/^\w[\w.-]{0,63}$/, 'must be letters, digits, dots and dashes')
        .optional(),
      /** Further arguments for `claude`, and the environment to run it in. */
      args: z.array(z.string()).optional(),
      env: z.record(z.string(), z.string()).optional(),
    },
    { answer: 'window_ready', changes },
  ),
  send_message: command(
    'Sends prose to the model. Answers `queued`; a later `delivery` says `accepted` or `failed`.',
    { windowId, text: z.string(), files: z.array(attachment).max(MAX_FILES_PER_MESSAGE).optional() },
    { answer: 'delivery', changes },
  ),
  cancel_message: command('Withdraws a message that is still queued.', { deliveryId: z.string() }, { changes }),
  send_command: command(
    'Types a command as at the desk: `/clear`, `/model sonnet`, `!ls`.',
    { windowId, command: z.string().trim().min(1) },
    { changes },
  ),
  send_command_capture: command(
    'Types a command and answers with what it printed. A dialog that it opened is captured, then closed.',
    { windowId, command: z.string().trim().min(1) },
    { answer: 'command_output', changes },
  ),
  send_key: command(
    'Presses a key: a tmux key name or one character. With `promptId`, only while that prompt is on screen.',
    { windowId, key: z.string().min(1).max(32), promptId: z.string().optional() },
    { changes },
  ),
  answer: command(
    'Answers a prompt with one of `decision`, `answers` and `option`.',
    { promptId: z.string(), ...promptAnswer.shape },
    { changes },
  ),
  interrupt: command(
    'Stops the current turn; where there is none, the subagents in the background.',
    { windowId },
    { changes },
  ),
  set_permission_mode: command('Switches the permission mode.', { windowId, permissionMode }, { changes }),
  rename_window: command('Renames a window.', { windowId, name: windowName }, { changes }),
  revive_window: command('Resumes a stopped window under the same id.', { windowId }, { changes }),
  kill_window: command('Ends Claude and closes its window.', { windowId }, { answer: 'window_closed', changes }),
  request_screenshot: command('Captures the screen as text.', { windowId }, { answer: 'screenshot' }),
  get_attach_command: command(
    'Gives the command that shows this window in a terminal on the machine.',
    { windowId },
    { answer: 'attach_command' },
  ),
}

const about = { windowId: z.string() }

export const windowEvents = {
  window_ready: event('A window exists, even if a dialog still holds Claude up.', windowInfo.shape),
  window_renamed: event('A window has a new name.', { ...about, name: z.string() }),
  window_closed: event('A window is gone. `screen` explains a failed launch.', {
    ...about,
    reason: z.enum(['killed', 'exited']),
    exitCode: z.number().optional(),
    screen: z.string().optional(),
  }),
  session_changed: event('The window moved to another session: `/clear`, `/resume` or a fork.', {
    ...about,
    sessionId: z.string(),
    cwd: z.string(),
  }),
  message: event('One transcript record. `deliveryId` marks a message that was sent through `send_message`.', {
    ...about,
    sessionId: z.string(),
    cursor: z.string(),
    deliveryId: z.string().optional(),
    message,
  }),
  message_delta: event('The reply so far grows by this. The next assistant `message` replaces it.', {
    ...about,
    text: z.string(),
  }),
  delivery: event(
    'Where a sent message stands. `accepted` means that Claude itself reported it; `unread`, that its `message` is still to come.',
    delivery.shape,
  ),
  status: event('What Claude is doing. `detail` is the tool, an API error, or a usage limit and its reset time.', {
    ...about,
    status: windowStatus,
    detail: z.string().optional(),
  }),
  status_line: event('Each field is null when unknown.', { ...about, ...statusLine.shape }),
  interactive: event('A prompt is open. A window shows one at a time; others wait behind it.', { ...about, prompt }),
  interactive_closed: event('A prompt was answered or withdrawn.', { ...about, promptId: z.string() }),
  screenshot: event('The screen, plain and with colours.', {
    ...about,
    text: z.string(),
    ansi: z.string(),
    cols: z.number(),
    rows: z.number(),
  }),
  command_output: event('What a command printed.', { ...about, output: z.string() }),
  attach_command: event('A program and its arguments, to be run in a terminal.', {
    ...about,
    argv: z.array(z.string()),
  }),
}
