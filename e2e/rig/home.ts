import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import which from 'which'

export const ROOT = resolve(import.meta.dirname, '../..')
export const CLAUDE = join(
  ROOT,
  `node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
)

const API_KEY = 'sk-ant-scripted-model-not-a-real-key'

/** Fills a throwaway HOME in which the real `claude` needs no login, and returns the whole environment to run in. */
export function makeHome(home, modelUrl, trusted = []) {
  const tmux = which.sync('tmux', { nothrow: true })
  if (!tmux) throw new Error('The tests need tmux: `brew install tmux` or `sudo apt install tmux`.')
  for (const folder of ['.claude', 'tmux', 'bin']) mkdirSync(join(home, folder), { recursive: true })
  for (const [name, target] of Object.entries({ claude: CLAUDE, node: process.execPath, tmux })) {
    symlinkSync(target, join(home, 'bin', name))
  }
  const config = {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    theme: 'dark',
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  }
  writeFileSync(join(home, '.claude.json'), JSON.stringify(config))
  return {
    HOME: home,
    TMUX_TMPDIR: join(home, 'tmux'),
    PATH: [join(home, 'bin'), '/usr/bin', '/bin'].join(':'),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    // As root, the CLI refuses to bypass permissions without this.
    ...(process.getuid() === 0 && { IS_SANDBOX: '1' }),
  }
}

/** Unlike rmSync, this starts over when a Claude that is still shutting down writes another file. */
export const removeHome = (home) => rm(home, { recursive: true, force: true, maxRetries: 10 })
