import type { WebSocket } from 'ws'
import { z } from 'zod'
import type { Core } from '../../core'
import { commands, messageOf } from '../../protocol'
import { resolveFolder } from '../../support/user-path'
import type { App } from '../server'
import { socketPeer } from '../socket-peer'

const resizeFrame = z.looseObject({ type: z.literal('resize') })
const size = commands.terminal_resize.fields.omit({ streamId: true })
/** RFC 6455: the server cannot take this connection now. */
const TRY_AGAIN_LATER = 1013

function parseResize(frame: string): object | undefined {
  try {
    return frame.startsWith('{') ? resizeFrame.parse(JSON.parse(frame)) : undefined
  } catch {
    return undefined
  }
}

async function serveShell(socket: WebSocket, core: Core, cwd: string): Promise<void> {
  socket.pause()
  const shell = await core.agent.shells
    .open(
      { cwd, cols: 120, rows: 30 },
      { output: (data) => socket.send(data, () => shell?.acknowledge(data.length)), closed: () => socket.close(1000) },
    )
    .catch((error) => {
      socket.send(`${messageOf(error)}\r\n`)
      socket.close(TRY_AGAIN_LATER)
      return undefined
    })
  socket.resume()
  if (!shell || socket.readyState !== socket.OPEN) return shell?.close()
  socket.on('close', () => shell.close())
  socket.on('message', (bytes) => {
    const frame = bytes.toString()
    const resize = parseResize(frame)
    if (!resize) return void shell.input(frame)
    // A hidden terminal reports no size. That is nothing to type into the shell.
    const wanted = size.safeParse(resize).data
    if (wanted) shell.resize(wanted.cols, wanted.rows)
  })
}

export function addSocketRoutes(app: App, core: Core): void {
  app.get('/api/ws', { websocket: true }, (socket) => {
    const client = core.connect(socketPeer(socket))
    socket.on('message', (frame: Buffer) => client.receiveText(frame))
    socket.on('close', () => client.close())
  })

  app.get(
    '/api/terminal',
    {
      websocket: true,
      schema: { querystring: z.object({ cwd: z.string().default('') }) },
      // Before the upgrade, a missing folder can still get a status.
      preHandler: async ({ query }) => void (await resolveFolder(query.cwd)),
    },
    (socket, { query }) => serveShell(socket, core, query.cwd),
  )
}
