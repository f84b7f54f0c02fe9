import { setTimeout as delay } from 'node:timers/promises'
import type { FastifyReply, FastifyRequest } from 'fastify'
import { z } from 'zod'
import {
  contentBlock,
  runOptions,
  type SessionMessage,
  sessionMessage,
  type TurnListener,
  type TurnResult,
  turnResult,
} from '../../agent/turn'
import type { Core } from '../../core'
import { MAX_FRAME_BYTES, ProxyError, promptAnswer, type WindowInfo } from '../../protocol'
import { folderPath } from '../../protocol/define'
import { resolveFolder } from '../../support/user-path'
import { failures, HttpError, OK, ok } from '../errors'
import { type EventStream, openEventStream } from '../event-stream'
import type { App } from '../server'
import { type WindowRequest, WindowTurn } from '../window-turn'
import { describeSession, isAtWork, NO_SESSION, sessionParams as params } from './session-state'

const tags = ['Sessions']

/** How long quitting waits for callers to be told that their turns are over. */
const LAST_ANSWERS_MS = 3000

const messageBody = z.object({
  prompt: z.string().optional(),
  content: z.array(contentBlock).optional().describe('Wins over `prompt`'),
  cwd: folderPath.optional().describe('The folder of a new session'),
  bypassPermissions: z.boolean().optional(),
  options: runOptions.optional(),
})
type MessageBody = z.infer<typeof messageBody>

const blockingAnswer = turnResult.extend({ messages: z.array(sessionMessage) })

/** Dropped like other unknown keys, these would leave a run without the limit that its caller meant. */
const LIMITS = ['allowedTools', 'maxTurns', 'maxBudgetUsd']

async function refuseMisplacedLimits({ body }: FastifyRequest): Promise<void> {
  const limit = LIMITS.find((name) => Object.hasOwn(body ?? {}, name))
  if (limit) throw new ProxyError('bad_request', `\`${limit}\` belongs inside \`options\`.`)
}

type Turn = (emit: TurnListener) => Promise<TurnResult>

function contentOf({ prompt, content }: MessageBody) {
  const given = content?.length ? content : [{ type: 'text', text: prompt ?? '' } as const]
  const blocks = given.filter((block) => block.type !== 'text' || block.text.trim())
  if (blocks.length > 0) return blocks
  throw new ProxyError('bad_request', 'The message is empty. Give `prompt` or `content`.')
}

/** The stream opens with the first event, so that a refusal still gets its status. */
async function answerWithEvents(turn: Turn, reply: FastifyReply): Promise<void> {
  let stream: EventStream | undefined
  const { error, ...done } = await turn(({ name, data }) => {
    stream ??= openEventStream(reply)
    stream.send(name, data)
  })
  if (error) stream?.send('error', { message: error })
  stream?.send('done', done)
  stream?.end()
}

async function answerWhenDone(turn: Turn, reply: FastifyReply): Promise<void> {
  const messages: SessionMessage[] = []
  const result = await turn((event) => event.name === 'message' && messages.push(event.data))
  await reply.code(result.error ? 502 : 200).send({ ...result, messages })
}

export function addTurnRoutes(app: App, core: Core): void {
  const { agent, history, windows, runs } = core

  const windowTurns = new Map<string, WindowTurn>()
  const answers = new Set<Promise<void>>()

  app.addHook('preClose', async () => {
    for (const turn of windowTurns.values()) turn.giveUp('Claude Proxy has quit. The window keeps running.')
    await Promise.race([
      Promise.allSettled([agent.abortAll(), ...answers]),
      delay(LAST_ANSWERS_MS, undefined, { ref: false }),
    ])
  })

  function runInWindow(window: WindowInfo, request: WindowRequest, emit: TurnListener): Promise<TurnResult> {
    const { sessionId, status, name, prompt } = window
    if (prompt) {
      throw new ProxyError('session_busy', `The window ${name} waits at "${prompt.title}". Answer that, or abort it.`)
    }
    if (windowTurns.has(sessionId) || isAtWork(status)) {
      throw new ProxyError('session_busy', `The window ${name} is at work in this session. Wait for it, or abort it.`)
    }
    const turn = new WindowTurn(core, window, request, emit)
    windowTurns.set(sessionId, turn)
    return turn.finished.finally(() => windowTurns.delete(sessionId))
  }

  async function runTurn(id: string, body: MessageBody, canAsk: boolean, emit: TurnListener): Promise<TurnResult> {
    const request = {
      content: contentOf(body),
      bypassPermissions: body.bypassPermissions ?? false,
      options: body.options ?? {},
      canAsk,
    }
    if (id === 'new') {
      if (!body.cwd) throw new ProxyError('bad_request', 'A new session needs `cwd`, the folder to work in.')
      return agent.start({ ...request, cwd: await resolveFolder(body.cwd) }, emit)
    }
    const window = windows.withSession(id)
    if (window) return runInWindow(window, request, emit)
    agent.checkIdle(id)
    const session = await history.getSession(id)
    const cwd = await resolveFolder(session.cwd)
    // A window may have taken the session meanwhile.
    return windows.withSession(id) ? runTurn(id, body, canAsk, emit) : agent.resume(session, { ...request, cwd }, emit)
  }

  app.post(
    '/api/session/:id/message',
    {
      bodyLimit: MAX_FRAME_BYTES,
      preValidation: refuseMisplacedLimits,
      schema: {
        tags,
        summary: 'Sends a message; the id `new` with `cwd` starts a session',
        description: 'With `?stream=1` or `Accept: text/event-stream`, the answer is a stream of events.',
        params,
        querystring: z.object({ stream: z.stringbool().optional() }),
        // Swagger UI's own example would bypass permissions.
        body: messageBody.meta({ examples: [{ cwd: '~/code/app', prompt: 'What does this project do?' }] }),
        response: {
          200: blockingAnswer,
          ...failures({ 400: 'a bad body or folder', ...NO_SESSION, 409: 'busy, or open in another process' }),
          ...failures({ 429: 'too many runs' }),
          502: blockingAnswer.partial().extend({ error: z.string() }).describe('the run failed'),
        },
      },
    },
    async ({ params, query, headers, body }, reply) => {
      const streams = query.stream || Boolean(headers.accept?.includes('text/event-stream'))
      const answer = streams ? answerWithEvents : answerWhenDone
      const answered = answer((emit) => runTurn(params.id, body, streams, emit), reply)
      answers.add(answered)
      await answered.finally(() => answers.delete(answered))
    },
  )

  app.post(
    '/api/session/:id/message/resolve',
    {
      schema: {
        tags,
        summary: 'Answers an `ask_user` or a `permission` event',
        params,
        body: promptAnswer.extend({ promptId: z.string().optional() }),
        response: { 200: ok, ...failures({ 400: 'the answer does not fit', 409: 'nothing is pending' }) },
      },
    },
    async ({ params: { id }, body: { promptId, ...answer } }) => {
      // An approval names its prompt, so that a late or repeated one never lands on the next.
      if (!answer.answers && !promptId) {
        throw new ProxyError('bad_request', 'Give `answers`, or `promptId` and `decision`.')
      }
      const prompt = (windows.withSession(id) ?? runs.get(id))?.prompt
      if (!prompt || (promptId ? promptId !== prompt.promptId : prompt.kind !== 'question')) {
        throw new ProxyError('stale_prompt', `No such ${promptId ? 'prompt' : 'question'} is pending in this session.`)
      }
      await core.call('answer', { promptId: prompt.promptId, ...answer })
      return OK
    },
  )

  app.post(
    '/api/session/:id/abort',
    {
      schema: {
        tags,
        summary: 'Stops the current turn',
        params,
        response: { 200: ok, ...failures({ ...NO_SESSION, 409: 'not busy' }) },
      },
    },
    async ({ params: { id } }) => {
      const [window, turn] = [windows.withSession(id), windowTurns.get(id)]
      if (agent.isRunning(id)) await agent.release(id, { abort: true })
      else if (turn) await turn.abort()
      else if (window && isAtWork(window.status)) await core.call('interrupt', { windowId: window.windowId })
      else {
        await describeSession(core, id)
        throw new HttpError(409, 'No run or window of ours is at work in this session.')
      }
      return OK
    },
  )
}
