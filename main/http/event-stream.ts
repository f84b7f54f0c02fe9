import type { OutgoingHttpHeaders } from 'node:http'
import type { FastifyReply } from 'fastify'
import { Backlog } from './backlog'

/** A comment this often keeps proxies from closing a stream that waits on a person. */
const KEEP_ALIVE_MS = 15_000

export interface EventStream {
  send(name: string, data: object, id?: string): void
  drained(): Promise<void> | undefined
  end(): void
}

/** Answers with server-sent events. Sending to a client that has gone does nothing. */
export function openEventStream(reply: FastifyReply): EventStream {
  const response = reply.hijack().raw
  response.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-cache',
    'x-accel-buffering': 'no',
  })
  response.flushHeaders()
  const backlog = new Backlog({
    size: () => response.writableLength,
    write: (text, done) => (response.writableEnded ? done() : response.write(text, done)),
    cut: () => response.destroy(),
  })
  const keepAlive = setInterval(() => backlog.write(':\n\n'), KEEP_ALIVE_MS).unref()
  response.once('close', () => clearInterval(keepAlive))
  return {
    send: (name, data, id) =>
      backlog.write(`event: ${name}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`),
    drained: backlog.drained,
    end() {
      clearInterval(keepAlive)
      response.end()
    },
  }
}
