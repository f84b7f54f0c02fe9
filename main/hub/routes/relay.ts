import { z } from 'zod'
import { failures, statusOf } from '../../http/errors'
import { openEventStream } from '../../http/event-stream'
import type { App } from '../../http/server'
import { type Event, MAX_FRAME_BYTES, ProxyError } from '../../protocol'
import { errorEvent, idOf, parseCommand } from '../../protocol/parse'
import type { Device } from '../device'
import { Feed } from '../feed'
import { dropWhenSilent } from '../heartbeat'
import type { Hub } from '../hub'
import { needsSocket, Viewer } from '../viewer'
import { byId, noDevice } from './devices'

const tags = ['Commands and events']
/** A command that types waits for dialogs to close, which may be never. */
const ANSWER_MS = 120_000

async function answerOf(device: Device, frame: unknown): Promise<Event> {
  const command = parseCommand(frame)
  if (needsSocket(command)) {
    throw new ProxyError('bad_request', `${command.type} needs the WebSocket at /api/devices/${device.id}/ws.`)
  }
  const late = new ProxyError('timeout', `${device.name} has not answered in two minutes. It may still do so.`)
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, ANSWER_MS, late)
    device
      .run(command, idOf(frame)?.toString())
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}

export function addRelayRoutes(app: App, { fleet }: Hub): void {
  app.post(
    '/api/devices/:id/commands',
    {
      bodyLimit: MAX_FRAME_BYTES,
      schema: {
        tags,
        summary: 'Runs a protocol command and gives its first answer',
        description: 'For an offline device, `send_message` is stored and `cancel_message` withdraws it.',
        params: byId,
        body: z.looseObject({ type: z.string() }),
      },
    },
    async ({ params, body }, reply) => {
      const answer = await answerOf(fleet.get(params.id), body).catch(errorEvent)
      if (answer.type === 'error') reply.code(statusOf(answer.code))
      return { ...answer, replyTo: idOf(body), ...(answer.type === 'error' && { error: answer.message }) }
    },
  )

  app.get(
    '/api/devices/:id/events',
    {
      schema: {
        tags,
        summary: "Streams the device's events as SSE, starting with `sync_state`",
        description: '`Last-Event-ID` resumes with no message lost or doubled; 0 starts from the oldest.',
        params: byId,
        headers: z.looseObject({
          'last-event-id': z
            .string()
            .regex(/^\d{0,15}$/, 'must be a number')
            .optional(),
        }),
        response: { ...noDevice, ...failures({ 400: '`Last-Event-ID` is not an id of this stream' }) },
      },
    },
    ({ params, headers }, reply) => {
      const device = fleet.get(params.id)
      const stream = openEventStream(reply)
      const feed = new Feed(device, {
        send: (event, seq) => stream.send(event.type, event, seq?.toString()),
        drained: () => stream.drained(),
        close: () => stream.end(),
      })
      reply.raw.on('close', () => feed.close())
      // The first event has an id too, so that a client that has had no message yet can resume.
      const from = Number(headers['last-event-id'] || (device.messages.find({}) ?? 0))
      stream.send('sync_state', device.snapshot(), String(from))
      stream.send('device_state', device.stateEvent())
      feed.replay(from)
    },
  )

  app.get(
    '/api/devices/:id/ws',
    { websocket: true, schema: { params: byId }, preHandler: async ({ params }) => void fleet.get(params.id) },
    (socket, request) => {
      new Viewer(fleet.get(request.params.id), socket)
      // A browser sends no pings of its own, and ours may be stuck behind a large answer.
      dropWhenSilent(socket, request.socket, () => socket.bufferedAmount > 0)
    },
  )
}
