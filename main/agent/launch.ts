import { existsSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Options } from '@anthropic-ai/claude-agent-sdk'
import { parse } from 'jsonc-parser'
import untildify from 'untildify'
import type { Programs } from '../claude/programs'
import { readText } from '../support/state-file'
import { resolveFolder } from '../support/user-path'
import type { TurnRequest } from './turn'
import { Whitelist } from './whitelist'

/** How to start `claude` for a request. */
export interface Launch {
  cwd: string
  options: Options
  /** Equal where a spare process, which has no folder yet, can serve both. */
  spareKey: string
  /** Equal where a process that ran one can run the other. */
  sessionKey: string
  /** The model for a resumed session, which would otherwise keep that of its last request. */
  resumeModel(): string
}

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false })
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : ''
}

const modelIn = (settingsPath: string): unknown => existsSync(settingsPath) && parse(readText(settingsPath))?.model

export async function prepareLaunch(request: TurnRequest, programs: Programs, configDir: string): Promise<Launch> {
  const { cwd, options: given } = request
  const whitelist = given.allowedTools && new Whitelist(given.allowedTools)
  const bypass = request.bypassPermissions && !whitelist?.hasRules
  const claude = await programs.find('claude')
  const options: Options = {
    pathToClaudeCodeExecutable: claude,
    env: { ...(await programs.environment()), ...given.env },
    includePartialMessages: true,
    model: given.model,
    maxTurns: given.maxTurns,
    maxBudgetUsd: given.maxBudgetUsd,
    effort: given.effort,
    thinking: given.thinking && { type: 'enabled', budgetTokens: given.thinking.budget_tokens },
    additionalDirectories: await Promise.all(
      (given.additionalDirectories ?? []).map((folder) => resolveFolder(resolve(cwd, untildify(folder)))),
    ),
    // A snapshot would keep this request's prompt for the whole session, or an earlier one's in its place.
    systemPrompt: {
      type: 'preset',
      preset: 'claude_code',
      ...(given.systemPrompt && { append: given.systemPrompt, snapshot: false }),
    },
    ...whitelist?.sdkOptions(),
    ...(whitelist?.hasRules && { permissionMode: 'default' }),
    // As flags: given these as options, the SDK warns on the console that `canUseTool` is idle, yet questions need it.
    extraArgs: {
      ...(bypass && { 'dangerously-skip-permissions': null }),
      ...(given.allowedTools?.length && { 'allowed-tools': given.allowedTools.join(',') }),
    },
  }

  const userSettings = join(configDir, 'settings.json')
  const projectSettings = ['settings.local.json', 'settings.json'].map((name) => join(cwd, '.claude', name))
  const spareKey = JSON.stringify([options, [claude, userSettings].map(stampOf)])
  return {
    cwd,
    options,
    spareKey,
    sessionKey: JSON.stringify([spareKey, cwd, [...projectSettings, join(cwd, '.mcp.json')].map(stampOf)]),
    resumeModel: () =>
      [given.model, options.env?.ANTHROPIC_MODEL, ...[...projectSettings, userSettings].map(modelIn)].find(
        (model): model is string => typeof model === 'string' && model !== '',
      ) ?? 'default',
  }
}
