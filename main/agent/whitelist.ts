import type { HookCallback, Options } from '@anthropic-ai/claude-agent-sdk'
import { loadSdk } from './sdk'

const toolOf = (entry: string) => entry.replace(/\(.*$/s, '')

/** `allowedTools`: whole tools (`Read`, `mcp__server`) and rules (`Bash(git log:*)`). */
export class Whitelist {
  constructor(private readonly entries: string[]) {}

  /** A rule only restricts while permissions are checked. */
  get hasRules(): boolean {
    return this.entries.some((entry) => entry !== toolOf(entry))
  }

  /** Says why a call is refused that Claude Code would ask about, as none of the rules covers it. */
  async refusalOf(toolName: string): Promise<string | undefined> {
    return (await covers(this.entries, toolName)) ? undefined : this.refusal
  }

  /** `tools` hides the other built-in tools from the model. The hook stops those of MCP servers. */
  sdkOptions(): Pick<Options, 'tools' | 'hooks'> {
    const tools = [...new Set(this.entries.map(toolOf))]
    const stopOthers: HookCallback = async (input) => {
      if (input.hook_event_name !== 'PreToolUse' || (await covers(tools, input.tool_name))) return {}
      const denial = { permissionDecision: 'deny', permissionDecisionReason: this.refusal } as const
      return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...denial } }
    }
    return {
      tools: tools.filter((tool) => !tool.startsWith('mcp__')),
      hooks: { PreToolUse: [{ hooks: [stopOthers] }] },
    }
  }

  private get refusal(): string {
    return `This request allows only these tools: ${this.entries.join(', ') || 'none'}.`
  }
}

async function covers(names: string[], toolName: string): Promise<boolean> {
  const aliases = (await loadSdk()).LEGACY_TOOL_NAME_ALIASES
  return names.some((name) => {
    const server = /^(mcp__(?:(?!__).)+)(?:__\*)?$/.exec(name)?.[1]
    return server ? toolName.startsWith(`${server}__`) : (aliases[name] ?? name) === toolName
  })
}
