import type { PermissionResult, PermissionUpdate } from '@anthropic-ai/claude-agent-sdk'
import { z } from 'zod'
import { type Prompt, type PromptAnswer, ProxyError, question } from '../protocol'

/** What the PermissionRequest hook and the SDK's `canUseTool` both ask. */
export interface PermissionRequest {
  toolName: string
  input: Record<string, unknown>
  suggestions?: PermissionUpdate[]
}

const ACCEPT_EDITS: PermissionUpdate = { type: 'setMode', mode: 'acceptEdits', destination: 'session' }
/** Otherwise the CLI returns to the mode before plan mode, which may be one that Shift+Tab only passed through. */
const ASK_FIRST: PermissionUpdate = { type: 'setMode', mode: 'default', destination: 'session' }

function describeUpdate(update: PermissionUpdate): string {
  if (update.type === 'setMode')
    return update.mode === 'acceptEdits' ? 'all edits in this session' : `${update.mode} mode`
  if ('directories' in update) return `access to ${update.directories.join(', ')}`
  return update.rules
    .map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName))
    .join(', ')
}

const standingRules = ({ toolName, suggestions }: PermissionRequest): PermissionUpdate[] =>
  toolName === 'ExitPlanMode' ? [ACCEPT_EDITS] : (suggestions ?? [])

const questionsOf = ({ toolName, input }: PermissionRequest) =>
  toolName === 'AskUserQuestion' ? z.array(question).min(1).safeParse(input.questions).data : undefined

export function describeRequest(promptId: string, request: PermissionRequest): Prompt {
  const { toolName, input } = request
  const tool = { name: toolName, input }
  const questions = questionsOf(request)
  if (questions) return { promptId, kind: 'question', title: questions[0]?.question ?? '', tool, questions }
  const alwaysAllows = standingRules(request).map(describeUpdate).join('; ') || undefined
  if (toolName === 'ExitPlanMode') {
    return { promptId, kind: 'plan', title: 'Approve this plan?', tool, plan: String(input.plan ?? ''), alwaysAllows }
  }
  return { promptId, kind: 'permission', title: `Allow ${toolName}?`, tool, alwaysAllows }
}

/** Throws where the answer does not fit the request: a wrong answer must never count as approval. */
export function decide(request: PermissionRequest, { decision, message, answers }: PromptAnswer): PermissionResult {
  if (decision === 'deny') return { behavior: 'deny', message: message?.trim() || 'The user denied this.' }

  const questions = questionsOf(request)
  if (questions) {
    const unanswered = questions.find(({ question }) => !answers?.[question]?.trim())
    if (unanswered) throw new ProxyError('bad_request', `\`answers\` has no answer to "${unanswered.question}".`)
    return { behavior: 'allow', updatedInput: { ...request.input, answers } }
  }

  if (!decision) throw new ProxyError('bad_request', 'This prompt takes `decision`: allow, allow_always or deny.')
  const updatedPermissions =
    decision === 'allow_always' ? standingRules(request) : request.toolName === 'ExitPlanMode' ? [ASK_FIRST] : []
  // ExitPlanMode ignores an `allow` that has no updatedInput.
  return {
    behavior: 'allow',
    updatedInput: request.input,
    ...(updatedPermissions.length > 0 && { updatedPermissions }),
  }
}
