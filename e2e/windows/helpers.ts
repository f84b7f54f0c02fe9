import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { createRig } from '../rig'

export const bash = (command) => `do:tool Bash ${JSON.stringify({ command })}`

/** The product with a backend, and short ways to say what most window tests say. */
export async function startWindows(options = {}, env = {}) {
  const rig = await createRig(options)
  const { backend, restart, app } = await rig.startWithBackend(env)
  const product = {
    rig,
    backend,
    app,
    async start() {
      product.app = await restart()
      return product.app.hello
    },
    async open(fields = {}, { wait = true } = {}) {
      const request = { cwd: rig.folder(), ...fields }
      return product.use(await (wait ? backend.openWindow(request) : backend.call('create_window', request)))
    },
    async use(window) {
      const { windowId } = window
      const findPane = async (field) => {
        const panes = await rig.tmux('list-panes', '-a', '-F', `#{@claude_proxy_id} #{${field}}`)
        return panes
          .split('\n')
          .find((line) => line.startsWith(`${windowId} `))
          ?.split(' ')[1]
      }
      const chat = {
        ...window,
        call: (type, fields = {}) => backend.call(type, { windowId, ...fields }),
        next: (wanted) => backend.next({ windowId, ...wanted }),
        waitFor: (wanted, options) => backend.waitFor({ windowId, ...wanted }, options),
        send: (text, fields = {}) => chat.call('send_message', { text, ...fields }),
        /** Sends a message, and waits for the end of its turn. */
        async say(text, fields = {}) {
          const { deliveryId } = await chat.send(text, fields)
          const record = await chat.waitFor({ type: 'message', deliveryId })
          const from = backend.events.length
          if ((await chat.state()).status !== 'idle') await chat.waitFor({ type: 'status', status: 'idle' }, { from })
          return record
        },
        /** Sends a message, and waits for the prompt that it leads to. */
        async provoke(text) {
          const opened = chat.next({ type: 'interactive' })
          await chat.send(text)
          return (await opened).prompt
        },
        idle: () => expect.poll(async () => (await chat.state()).status).toBe('idle'),
        state: async () => (await backend.call('sync_state')).windows.find((other) => other.windowId === windowId),
        pane: () => findPane('pane_id'),
        pid: async () => Number(await findPane('pane_pid')),
        /** Keys from a person at the desk: they go past the product. */
        desk: async (...keys) => rig.tmux('send-keys', '-t', await chat.pane(), ...keys),
        screen: async () => (await rig.tmux('capture-pane', '-p', '-t', await chat.pane())).replaceAll('\u00a0', ' '),
        sees: (pattern) => expect.poll(chat.screen).toMatch(pattern),
        async deskSays(text) {
          await chat.desk('-l', text)
          await expect.poll(chat.screen).toContain(text.slice(0, 60))
          await chat.desk('Enter')
        },
      }
      return chat
    },
    stateFile: (name) => JSON.parse(readFileSync(join(rig.stateDir, name), 'utf8')),
  }
  return product
}

export const textOf = (event) => event.message.blocks.map((block) => block.text).join('')
