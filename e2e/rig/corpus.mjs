// A seeded, realistic ~/.claude/projects, for benchmarks.
//
//   node corpus.mjs <HOME> [scale]    prints one JSON line that describes what it wrote
//
// Scale 1: 20 projects and 1,000 sessions, 300 MB in all; one session is 100 MB and 20,000 messages.
// Scale multiplies the number of sessions and the big one's length. Same HOME and scale, same bytes.
import { appendFileSync, mkdirSync, utimesSync } from 'node:fs'
import { join, resolve } from 'node:path'

const [homeArg, scaleArg = '1'] = process.argv.slice(2)
const scale = Number(scaleArg)
if (!homeArg || !(scale > 0)) {
  console.error('usage: node corpus.mjs <HOME> [scale]')
  process.exit(2)
}
const home = resolve(homeArg)
const RARE_WORD = 'quixolotl' // no generated word holds a q or an x
const START = Date.UTC(2026, 0, 1)
const DAY = 86_400_000

let state = 2463534242
function random() {
  state ^= state << 13
  state ^= state >>> 17
  state ^= state << 5
  return (state >>> 0) / 2 ** 32
}
const below = (n) => Math.floor(random() * n)
const pick = (list) => list[below(list.length)]
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i))
const hex = (n) => times(n, () => below(16).toString(16)).join('')
const uuid = () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`
/** Log-normal with mean 1: the larger sigma, the longer the tail. */
const longTail = (sigma) =>
  Math.exp(sigma * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()) - sigma ** 2 / 2)

const WORDS = [
  ...`the to and of in a is for that it with this not on test file error return const function import type value
  server request session build config cache parser token stream buffer retry timeout schema migration deploy branch
  commit refactor handler socket worker render layout database deadlock latency café ошибка 会话 测试 ✓`.split(/\s+/),
  ...times(30_000, () => times(2 + below(3), () => pick('bcdfghklmnprstvz') + pick('aeiou')).join('')),
]
const word = () => WORDS[Math.floor(WORDS.length ** random()) - 1] // Zipf: the nth word has weight 1/n
const words = (n) => times(n, word).join(' ')
function text(length, line = () => `${words(6 + below(14))}.`) {
  let out = line()
  while (out.length < length) out += `\n${line()}`
  return out
}
const code = (length) =>
  text(length, () => `${'  '.repeat(below(4))}const ${word()} = ${word()}("${words(1 + below(6))}")`)

/** A tool call and its result. Like the CLI, it stores the output twice: in the message and in toolUseResult. */
function toolCall(cwd, length) {
  const filePath = join(cwd, 'src', `${word()}.ts`)
  if (random() < 0.5) {
    const stdout = text(length)
    const result = { stdout, stderr: '', interrupted: false, isImage: false }
    return { name: 'Bash', input: { command: `npm test -- ${word()}`, description: words(4) }, output: stdout, result }
  }
  const content = code(length)
  const lines = content.split('\n')
  const result = {
    type: 'text',
    file: { filePath, content, numLines: lines.length, startLine: 1, totalLines: lines.length },
  }
  return {
    name: 'Read',
    input: { file_path: filePath },
    output: lines.map((line, n) => `${n + 1}\t${line}`).join('\n'),
    result,
  }
}

/** Writes whole turns up to `size` bytes; given `messages`, sizes the tool output so as to end near that count. */
function writeSession({ cwd, dir }, size, { messages, rare } = {}) {
  const sessionId = uuid()
  const common = {
    userType: 'external',
    entrypoint: 'cli',
    cwd,
    sessionId,
    version: '2.1.358',
    gitBranch: pick(['main', 'main', 'dev']),
  }
  const lines = []
  let [bytes, count, parentUuid, now] = [0, 0, null, START + below(300 * DAY)]
  const write = (record) => {
    lines.push(`${JSON.stringify(record)}\n`)
    bytes += Buffer.byteLength(lines.at(-1))
  }
  const chain = (type, fields, id = uuid()) => {
    now += 200 + below(8000)
    const timestamp = new Date(now).toISOString()
    write({ parentUuid, isSidechain: false, type, ...fields, uuid: id, timestamp, ...common })
    parentUuid = id
    if (fields.message) count++
  }
  /** One API reply: a record per content block, all with the same message id. */
  const reply = (blocks, stop_reason) => {
    const usage = {
      input_tokens: below(50),
      cache_creation_input_tokens: below(4000),
      cache_read_input_tokens: below(150_000),
      output_tokens: below(900),
      service_tier: 'standard',
    }
    const message = { id: `msg_${hex(32)}`, type: 'message', role: 'assistant', model: 'claude-opus-5-6', usage }
    for (const block of blocks) chain('assistant', { message: { ...message, content: [block], stop_reason } })
  }

  write({ type: 'permission-mode', permissionMode: 'default', sessionId })
  do {
    const [promptId, messageId, began] = [uuid(), uuid(), now]
    const prompt = text(150 * longTail(1))
    write({
      type: 'file-history-snapshot',
      messageId,
      snapshot: { messageId, trackedFileBackups: {}, timestamp: new Date(now).toISOString() },
      isSnapshotUpdate: false,
    })
    chain('user', { promptId, message: { role: 'user', content: prompt }, permissionMode: 'default' }, messageId)
    if (count === 1)
      chain('attachment', { attachment: { type: 'date', date: new Date(now).toISOString().slice(0, 10) } })
    for (let calls = below(8); calls > 0 && bytes < size; calls--) {
      const mean = messages ? Math.max(200, (1.1 * (size - bytes)) / Math.max(50, messages - count)) : 2500
      const { name, input, output, result } = toolCall(cwd, Math.min(50_000, mean * longTail(1.1)))
      const id = `toolu_${hex(32)}`
      const thinking =
        random() < 0.3 ? [{ type: 'thinking', thinking: text(400 * longTail(0.8)), signature: hex(128) }] : []
      reply([...thinking, { type: 'tool_use', id, name, input }], 'tool_use')
      const message = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content: output }] }
      chain('user', { promptId, message, toolUseResult: result, sourceToolAssistantUUID: parentUuid })
    }
    const plant = rare && bytes > size / 2 // once, in the middle, where no title or preview shows it
    if (plant) rare = false
    reply(
      [{ type: 'text', text: text(600 * longTail(0.8)) + (plant ? ` The cause was ${RARE_WORD}.` : '') }],
      'end_turn',
    )
    chain('system', { subtype: 'turn_duration', durationMs: now - began, isMeta: false })
    write({
      type: 'last-prompt',
      lastPrompt: prompt.replaceAll('\n', ' ').slice(0, 200),
      leafUuid: parentUuid,
      sessionId,
    })
  } while (bytes < size || rare)

  const file = join(dir, `${sessionId}.jsonl`)
  while (lines.length > 0) appendFileSync(file, lines.splice(0, 5000).join(''))
  utimesSync(file, now / 1000, now / 1000)
  return { sessionId, cwd, bytes, messages: count }
}

const projects = times(20, (n) => {
  const cwd = join(home, 'code', `${WORDS[100 + n]}-${pick(['api', 'web', 'cli', 'lib'])}`)
  const dir = join(home, '.claude', 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'))
  for (const folder of [cwd, dir]) mkdirSync(folder, { recursive: true })
  return { cwd, dir }
})
const weights = times(Math.max(projects.length, Math.round(1000 * scale) - 2), () => longTail(1.5))
const bytesPerWeight = (197e6 * scale) / weights.reduce((sum, weight) => sum + weight)
const big = writeSession(projects[0], 100e6 * scale, { messages: 20_000 * scale })
const rare = writeSession(projects[7], 300e3, { rare: true })
// Every project gets one session; most of the others go to the first few.
const rest = weights.map((weight, n) =>
  writeSession(projects[n] ?? projects[Math.floor(20 * random() ** 2)], weight * bytesPerWeight),
)

const all = [big, rare, ...rest]
console.log(
  JSON.stringify({
    sessions: all.length,
    bytes: all.reduce((sum, session) => sum + session.bytes, 0),
    big,
    rare: { word: RARE_WORD, sessionId: rare.sessionId, cwd: rare.cwd },
    projects: projects.map((project) => ({
      ...project,
      sessions: all.filter(({ cwd }) => cwd === project.cwd).length,
    })),
  }),
)
