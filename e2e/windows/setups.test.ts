// Windows under settings that users have, and that the other tests do not.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { CLAUDE } from '../rig'
import { openTerminal } from '../rig/terminal'
import { bash, startWindows } from './helpers'

let product, rig, backend

const TMUX_CONF = `
set -g base-index 1
set -g remain-on-exit on
set -g detach-on-destroy off
set -g mode-keys vi
set-hook -g after-new-window 'split-window -h -l 10 cat'
`
const tall = Array.from({ length: 60 }, (_, n) => `row ${n}`).join('\n')
const openWith = (settings) => product.open({ args: ['--settings', JSON.stringify(settings)] })

function script(name, body) {
  writeFileSync(join(rig.home, name), `#!/bin/sh\n${body}\nexit $?\n`, { mode: 0o755 })
  return join(rig.home, name)
}

beforeAll(async () => {
  product = await startWindows()
  ;({ rig, backend } = product)
  writeFileSync(join(rig.home, '.tmux.conf'), TMUX_CONF)
})
afterAll(() => rig.close())

test('a tmux.conf that splits each new window, and two windows in one folder', async () => {
  const [first, second] = [await product.open(), await product.open()]
  expect([first.name, second.name]).toEqual(['app', 'app 2'])
  await second.say('to Claude, not to the pane beside it')
  expect(rig.prompts()).toEqual(['to Claude, not to the pane beside it'])
  await rig.tmux('set-hook', '-gu', 'after-new-window')
  for (const chat of [first, second]) await chat.call('kill_window')
})

test('a text taller than the pane, outside fullscreen and in a tiny pane', async () => {
  const inline = await openWith({ tui: 'default' })
  await inline.say(tall)
  expect(rig.prompts().at(-1)).toBe(tall)

  const tiny = await product.open()
  const terminal = openTerminal(rig, (await tiny.call('get_attach_command')).argv, { cols: 60, rows: 8 })
  await terminal.sees(/^─{60}\n❯/m)
  await tiny.say(`${tall}!`)
  expect(rig.prompts().at(-1)).toBe(`${tall}!`)
  for (const chat of [inline, tiny]) await chat.call('kill_window')
})

test('vim mode takes messages and an interrupt', async () => {
  const chat = await openWith({ editorMode: 'vim' })
  await chat.send('do:slow 300 200')
  await chat.next({ type: 'message_delta' })
  await chat.call('interrupt')
  await chat.waitFor({ type: 'message', message: { kind: 'interrupt' } })
  await chat.say('dd is only text')
  expect(rig.prompts().at(-1)).toContain('dd is only text')
  await chat.call('kill_window')
})

test('wrappers around claude and around its hooks', async () => {
  await backend.call('update_settings', { claudePath: script('my-claude', `${CLAUDE} "$@"`) })
  const chat = await product.open({ env: { ...rig.env, CLAUDE_CODE_SHELL_PREFIX: script('prefix', 'bash -c "$1"') } })
  await backend.call('update_settings', { claudePath: '' })
  await chat.say('through both')
  expect(rig.prompts().at(-1)).toBe('through both')
  await chat.call('kill_window')
})

test('a subagent in the background holds up neither commands nor messages, keeps the window at work, and can be stopped', async () => {
  const chat = await product.open()
  const task = { description: 'Slow', prompt: 'do:slow 900 200', subagent_type: 'general-purpose' }
  await chat.send(`do:tool Agent ${JSON.stringify(task)}`)
  await chat.sees(/Waiting for 1 background agent.* [3-9]s ·/s)
  expect((await chat.call('send_command_capture', { command: '/cost' })).output).toMatch(/cost/i)
  await chat.send('meanwhile')
  await chat.sees(/echo: meanwhile.*Waiting for 1 background agent/s)
  expect(backend.all({ type: 'status', windowId: chat.windowId, status: 'idle' })).toHaveLength(1)
  await chat.call('interrupt')
  await chat.idle()
  await chat.call('kill_window')
})

test('the mode is not changed blind, and a message that a stop leaves queued says why', async () => {
  const chat = await product.open()
  await chat.desk('!')
  await chat.sees(/shell mode/)
  expect((await backend.send('set_permission_mode', { windowId: chat.windowId, permissionMode: 'plan' })).code).toBe(
    'session_busy',
  )
  await chat.desk('BSpace')

  await chat.provoke(bash('touch never.txt'))
  const { deliveryId } = await chat.send('later')
  await rig.tmux('kill-server')
  await chat.waitFor({ deliveryId, state: 'queued', reason: /stopped/ })
  await chat.call('revive_window')
  await chat.waitFor({ deliveryId, state: 'accepted' })
})
