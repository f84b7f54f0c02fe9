import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { PermissionUpdate } from '@anthropic-ai/claude-agent-sdk'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { socketPath } from '../support/socket-path'

/** A prompt left over a week's holiday can still be answered. */
const PROMPT_TIMEOUT_SECONDS = 14 * 24 * 60 * 60
/** The longest that a tool is held while a message is typed. The hook script waits a little longer. */
export const MAX_TOOL_HOLD_MS = 20_000

export const WINDOW_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'MessageDisplay',
  'Stop',
  'StopFailure',
  'Interrupt',
]
export const GLOBAL_EVENTS = [
  'SessionStart',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'Interrupt',
]
/** Stands where a window's id would, in hooks of sessions started elsewhere. */
export const ELSEWHERE = 'elsewhere'
/** Our own names for calls that are not the CLI's hooks. */
export const STATUS_LINE = 'StatusLine'
export const PROBE = 'Probe'

const text = z.string().optional().catch(undefined)

export const hookInput = z.object({
  session_id: z.guid(),
  transcript_path: text,
  cwd: text,
  /** Present in a subagent. */
  agent_id: text,
  source: text,
  prompt: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.record(z.string(), z.unknown()).optional().catch(undefined),
  permission_suggestions: z.array(z.custom<PermissionUpdate>()).optional().catch(undefined),
  message_id: text,
  index: z.number().optional().catch(undefined),
  delta: text,
  background_tasks: z
    .array(z.looseObject({ type: text }))
    .optional()
    .catch(undefined),
  error: text,
  last_assistant_message: text,
})
export type HookInput = z.infer<typeof hookInput>

export interface HookCall {
  /** A window's id, or ELSEWHERE. */
  target: string
  event: string
  /** Claude's. */
  pid: number
  body: unknown
  /** Aborts when Claude stops waiting for the answer. */
  signal: AbortSignal
}

export const shellQuote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

export const hookScriptPath = (stateDir: string): string => join(stateDir, 'claude-proxy-hook.sh')
/** A window's launch files, and the session starts that its hook could not report. */
export const windowDir = (stateDir: string, windowId: string): string => join(stateDir, 'windows', windowId)
export const MISSED_START_PREFIX = 'missed-start-'

/** Prints nothing and succeeds while the app is down, and after it has been removed. */
export const hookCommand = (stateDir: string, target: string, event: string): string =>
  `/bin/sh ${shellQuote(hookScriptPath(stateDir))} ${target} ${event} $PPID 2>/dev/null || true`

export function hookEntry(stateDir: string, target: string, event: string) {
  const timeout = event === 'PermissionRequest' ? PROMPT_TIMEOUT_SECONDS : 60
  return { hooks: [{ type: 'command', command: hookCommand(stateDir, target, event), timeout }] }
}

export function writeHookScript(stateDir: string): void {
  const script = `# Written by Claude Proxy at every start. Passes a hook's input to the app: <window> <event> <pid>
# A window of ours reports through its own settings, and a claude run inside it is not a session to list.
[ "$1" = ${ELSEWHERE} ] && [ -n "$CLAUDE_PROXY_WINDOW" ] && exit 0
url="http://claude-proxy/hook?target=$1&event=$2&pid=$3"
post() {
  curl -q -sf --noproxy '*' -H 'Expect:' --unix-socket ${shellQuote(socketPath(stateDir))} --data-binary @- "$@" "$url"
}
case "$2" in
  PermissionRequest) post ;;
  PreToolUse) post --max-time ${MAX_TOOL_HOLD_MS / 1000 + 5} ;;
  SessionStart)
    input=$(cat)
    printf %s "$input" | post --max-time 5 || printf %s "$input" > ${shellQuote(join(stateDir, 'windows'))}/"$1/${MISSED_START_PREFIX}$$" ;;
  *) post --max-time 5 ;;
esac
`
  mkdirSync(join(stateDir, 'windows'), { recursive: true })
  writeFileAtomic.sync(hookScriptPath(stateDir), script, { mode: 0o600, fsync: false })
}
