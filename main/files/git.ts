import { execFile } from 'node:child_process'
import { dirname, isAbsolute, join, relative } from 'node:path'
import type { Environment } from '../claude/programs'
import { type EventFields, type GitChange, ProxyError } from '../protocol'
import { isInside, outside, resolveInside } from './confine'

const TIMEOUT_MS = 30_000
const MAX_LIST_BYTES = 32 * 1024 * 1024
const MAX_PATCH_BYTES = 1024 * 1024
const MAX_CHANGES = 5000

/** A checkout's own config can name programs. Looking at it must not run them. */
const SAFE_CONFIG: [string, string][] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['protocol.allow', 'never'],
  ['core.quotePath', 'false'],
]
const DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--src-prefix=a/', '--dst-prefix=b/']
const SHALLOW_SUBMODULES = '--ignore-submodules=dirty'
/** Git lists the checkout of a worktree window as a new folder of the main one. */
const CLAUDE_WORKTREE = /(^|\/)\.claude\/worktrees\/.+\/$/

function statusOf(code: string): GitChange['status'] {
  if (code === '??') return 'untracked'
  if (/U|AA|DD/.test(code)) return 'conflicted'
  if (code.includes('D')) return 'deleted'
  if (code.includes('R')) return 'renamed'
  return /[AC]/.test(code) ? 'added' : 'modified'
}

/** Read-only git, for one folder of a checkout. Paths are relative to that folder. */
export class Checkout {
  private readonly config = [...SAFE_CONFIG]
  /** From the checkout's top to `cwd`. */
  private prefix = ''

  private constructor(
    private readonly cwd: string,
    private readonly env: Environment,
  ) {}

  /** Undefined outside a checkout. */
  static async open(cwd: string, env: Environment): Promise<Checkout | undefined> {
    const checkout = new Checkout(cwd, env)
    const [place, filters] = await Promise.all([
      checkout.git(['rev-parse', '--is-inside-work-tree', '--show-prefix']).catch((error: Error) => {
        if (!error.message.includes('not a git repository')) throw error
      }),
      checkout.git(['config', '-z', '--show-scope', '--name-only', '--get-regexp', '^filter\\.']),
    ])
    if (!place?.output.startsWith('true\n')) return undefined
    checkout.prefix = place.output.slice('true\n'.length, -1)
    for (const [, key = ''] of filters.output.matchAll(/(?:local|worktree)\0([^\0]+)\0/g)) {
      checkout.config.push([key, ''], [key.replace(/\w+$/, 'required'), 'false'])
    }
    return checkout
  }

  async status(): Promise<{ branch?: string; changes: GitChange[] }> {
    const { branch, changes } = await this.readStatus()
    return { branch, changes: changes.slice(0, MAX_CHANGES).map(({ path, status }) => ({ path, status })) }
  }

  /** Against the last commit, staged or not. */
  async diff(given: string): Promise<EventFields<'git_patch'>> {
    const absolute = isAbsolute(given) && isInside(this.cwd, given) ? given : join(this.cwd, given)
    if (!isInside(this.cwd, absolute)) throw outside(given)
    const path = relative(this.cwd, absolute)
    const change = (await this.readStatus()).changes.find((change) => change.path === path)
    if (!change) return { path, patch: '', truncated: false }
    const isNew = change.status === 'untracked' || change.status === 'added'
    if (isNew) await resolveInside(this.cwd, dirname(path))
    const subject = isNew
      ? ['--no-index', '--', '/dev/null', path === '-' ? './-' : path]
      : [SHALLOW_SUBMODULES, '--submodule=short', '--relative', '-M', 'HEAD', '--', change.from ?? path, path]
    const { output, truncated } = await this.git([...DIFF, ...subject], MAX_PATCH_BYTES)
    return { path, patch: output, truncated }
  }

  /** Tracked files, and new ones that are not ignored. */
  async files(): Promise<string[]> {
    const { output } = await this.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
    return [...new Set(output.split('\0').slice(0, -1))].filter((path) => !CLAUDE_WORKTREE.test(path))
  }

  private async readStatus() {
    const options = ['--porcelain', '-z', '--branch', '--no-ahead-behind', '--untracked-files=all', SHALLOW_SUBMODULES]
    const fields = (await this.git(['status', ...options, '--', '.'])).output.split('\0').slice(0, -1)
    const branch = /^## (?:No commits yet on )?(\S+?)(?:\.\.\.|$)/.exec(fields[0] ?? '')?.[1]
    const changes: (GitChange & { from?: string })[] = []
    for (let index = 1; index < fields.length; index++) {
      const field = fields[index] ?? ''
      const code = field.slice(0, 2)
      const from = /[RC]/.test(code) ? fields[++index]?.slice(this.prefix.length) : undefined
      if (code === '??' && CLAUDE_WORKTREE.test(field.slice(3))) continue
      changes.push({ path: field.slice(3 + this.prefix.length), status: statusOf(code), from })
    }
    return { branch, changes }
  }

  private git(args: string[], maxBuffer = MAX_LIST_BYTES): Promise<{ output: string; truncated: boolean }> {
    const env: Environment = { ...this.env, LC_ALL: 'C', GIT_CONFIG_COUNT: String(this.config.length) }
    // Not `-c`: that cannot express a key with `=` in it.
    for (const [index, [key, value]] of this.config.entries()) {
      env[`GIT_CONFIG_KEY_${index}`] = key
      env[`GIT_CONFIG_VALUE_${index}`] = value
    }
    const options = { cwd: this.cwd, env, maxBuffer, timeout: TIMEOUT_MS, encoding: 'buffer' } as const
    return new Promise((resolve, reject) => {
      execFile('git', ['--no-optional-locks', '--literal-pathspecs', ...args], options, (error, stdout, stderr) => {
        const truncated = error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
        // 1 means "there are differences" or "no such key".
        if (!error || error.code === 1 || truncated) resolve({ output: stdout.toString(), truncated })
        else if (error.code === 'ENOENT') reject(new ProxyError('missing_program', 'git was not found. Install it.'))
        else if (error.killed) reject(new ProxyError('timeout', `git ${args[0]} took over 30 seconds in ${this.cwd}.`))
        else reject(new ProxyError('bad_request', `git ${args[0]} failed: ${stderr.toString().trim()}`))
      })
    })
  }
}
