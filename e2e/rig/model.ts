// A scripted stand-in for the Anthropic Messages API, on loopback, so that the real `claude`
// CLI and the real Agent SDK run with no account and no network.
//
// The last line of the user's prompt that starts with `do:` scripts the reply:
//   do:tool <Name> <input JSON>  one tool call, then "tool said: <its result>"
//   do:tools <JSON [[Name, input], …]>  parallel tool calls
//   do:say <JSON string>         that text
//   do:slow <lines> <ms>         that many numbered lines, one every <ms>
//   do:think                     a thinking block, then text
//   do:fail <status>             that HTTP error
//   anything else                "echo: <the prompt>"
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`
const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const FROM_THE_CLI = /^<(system-reminder|local-command-\w+|command-name|bash-input|bash-stdout)>/
export const textOf = (content) =>
  blocksOf(content)
    .filter((block) => block.type === 'text' && !FROM_THE_CLI.test(block.text))
    .map((block) => block.text)
    .join('\n')

function script({ messages, tools }) {
  const last = messages.findLast((message) => message.role === 'user')
  const result = blocksOf(last.content).find((block) => block.type === 'tool_result')
  const prompt = textOf(last.content)
  // The CLI's own side requests (titles, summaries) offer no tools and get no script.
  const line = tools?.length ? prompt.match(/^do:.*$/gm)?.at(-1) : undefined
  if (result && !line) return { blocks: [{ text: [`tool said: ${textOf(result.content)}`] }] }
  const [, verb, first, rest] = line?.match(/^do:(\w+) ?(\S*) ?(.*)$/) ?? []
  if (verb === 'fail') return { status: Number(first) }
  if (verb === 'tool') return { blocks: [{ tool: first, input: JSON.parse(rest) }] }
  const argument = () => JSON.parse(`${first} ${rest}`)
  if (verb === 'tools') return { blocks: argument().map(([tool, input]) => ({ tool, input })) }
  if (verb === 'say') return { blocks: [{ text: argument().split(/(?<=\n)/) }] }
  if (verb === 'think') return { blocks: [{ thinking: 'Let me think.' }, { text: ['Thought about it.'] }] }
  if (verb === 'slow') {
    const text = Array.from({ length: Number(first) }, (_, n) => `line ${n + 1}\n`)
    return { blocks: [{ text, gapMs: Number(rest) }] }
  }
  return { blocks: [{ text: [`echo: ${prompt}`] }] }
}

/** A scripted block as the API sends it: whole, and as an opening plus deltas. */
function encode(block) {
  if (block.tool) {
    const whole = { type: 'tool_use', id: id('toolu'), name: block.tool, input: block.input }
    const deltas = [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
    return { whole, opening: { ...whole, input: {} }, deltas }
  }
  if (block.thinking) {
    const whole = { type: 'thinking', thinking: block.thinking, signature: 'scripted' }
    const deltas = [
      { type: 'thinking_delta', thinking: whole.thinking },
      { type: 'signature_delta', signature: whole.signature },
    ]
    return { whole, opening: { type: 'thinking', thinking: '' }, deltas }
  }
  return {
    whole: { type: 'text', text: block.text.join('') },
    opening: { type: 'text', text: '' },
    deltas: block.text.map((text) => ({ type: 'text_delta', text })),
    gapMs: block.gapMs,
  }
}

async function answer(request, response, { onRequest, reply }) {
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  const fail = (status) => send(status, { type: 'error', error: { type: 'api_error', message: `scripted ${status}` } })
  const path = request.url.split('?')[0]
  if (path === '/v1/messages/count_tokens') return send(200, { input_tokens: 100 })
  if (path !== '/v1/messages') return fail(404)

  const body = await json(request)
  onRequest?.(body)
  const { status, headers, blocks } = (await reply?.(body)) ?? script(body)
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value)
  if (status) return fail(status)

  const encoded = blocks.map(encode)
  const stop_reason = blocks.some((block) => block.tool) ? 'tool_use' : 'end_turn'
  const usage = { input_tokens: 20000, output_tokens: 50, cache_read_input_tokens: 7, cache_creation_input_tokens: 3 }
  const message = { id: id('msg'), type: 'message', role: 'assistant', model: body.model, usage }
  if (!body.stream) return send(200, { ...message, content: encoded.map((block) => block.whole), stop_reason })

  const inHours = (hours) => String(Math.floor(Date.now() / 1000) + hours * 3600)
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-5h-utilization': '0.24',
    'anthropic-ratelimit-unified-5h-reset': inHours(2),
    'anthropic-ratelimit-unified-7d-utilization': '0.03',
    'anthropic-ratelimit-unified-7d-reset': inHours(100),
  })
  const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
  emit('message_start', { message: { ...message, content: [], stop_reason: null } })
  for (const [index, { opening, deltas, gapMs }] of encoded.entries()) {
    emit('content_block_start', { index, content_block: opening })
    for (const delta of deltas) {
      if (response.destroyed) return
      emit('content_block_delta', { index, delta })
      if (gapMs) await sleep(gapMs)
    }
    emit('content_block_stop', { index })
  }
  emit('message_delta', { delta: { stop_reason }, usage })
  emit('message_stop', {})
  response.end()
}

/**
 * `onRequest` sees each request's body: what the CLI really sent to the model.
 * `reply` may script a request itself, with `{ blocks }` or `{ status, headers }`.
 */
export async function startModel({ port = 0, ...hooks } = {}) {
  const server = createServer((request, response) =>
    answer(request, response, hooks).catch((error) => response.writeHead(400).end(String(error))),
  )
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve))
  const close = () => {
    server.closeAllConnections()
    server.close()
  }
  return { url: `http://127.0.0.1:${server.address().port}`, close }
}
