import { z } from 'zod'
import { failures, OK, ok } from '../../http/errors'
import type { App } from '../../http/server'
import { message, ProxyError } from '../../protocol'
import type { Hub } from '../hub'
import { deviceOfChat } from '../store/chats'
import { byId } from './devices'

const tags = ['Chats']
const noChat = failures({ 404: 'no such chat' })

const chat = z.object({
  id: z.string(),
  deviceId: z.string(),
  title: z.string(),
  agentWindowId: z.string(),
  agentWorkDir: z.string(),
  agentSessionId: z.string(),
  updatedAt: z.number(),
  closedAt: z.number().nullable(),
})

export function addChatRoutes(app: App, { db, fleet }: Hub): void {
  function ownerOf(chatId: string) {
    const deviceId = deviceOfChat(db, chatId)
    if (!deviceId) throw new ProxyError('not_found', 'There is no such chat. GET /api/chats lists them.')
    return fleet.get(deviceId)
  }

  app.get(
    '/api/chats',
    { schema: { tags, summary: 'Lists the chats, newest first; one per window', response: { 200: z.array(chat) } } },
    async () =>
      fleet
        .list()
        .flatMap((device) => device.chats.list())
        .sort((a, b) => b.updatedAt - a.updatedAt),
  )

  app.get(
    '/api/chats/:id/messages',
    {
      schema: {
        tags,
        summary: "Reads the last page of a chat, oldest first, from the hub's copy",
        description: 'For the page before it, give its first message id as `before`, until a page is empty.',
        params: byId,
        querystring: z.object({
          before: z.string().optional(),
          limit: z.coerce.number().int().min(1).max(500).optional(),
        }),
        response: { 200: z.array(message), ...noChat },
      },
    },
    async ({ params: { id: chatId }, query: { before, limit } }) => {
      const { messages } = ownerOf(chatId)
      const seq = before === undefined ? undefined : messages.find({ chatId }, { messageId: before })
      if (before !== undefined && !seq) throw new ProxyError('not_found', '`before` is not a message of this chat.')
      return messages.before({ chatId }, seq, limit).map(({ event }) => event.message)
    },
  )

  app.delete(
    '/api/chats/:id',
    { schema: { tags, summary: "Forgets the hub's copy of a chat", params: byId, response: { 200: ok, ...noChat } } },
    async ({ params }) => {
      const { chats, messages } = ownerOf(params.id)
      await messages.erase({ chatId: params.id })
      chats.forget(params.id)
      return OK
    },
  )
}
