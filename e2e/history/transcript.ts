import { randomUUID } from 'node:crypto'
import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { encodeCwd } from '../../main/claude/paths'

let now = Date.UTC(2026, 0, 1)

/** Writes a transcript in the shapes that the real CLI writes, for cases that are too many or too odd to record. */
export class Transcript {
  id = randomUUID()
  /** The record that the next one follows. */
  leaf = null

  constructor(configDir, cwd = '/code/app') {
    this.cwd = cwd
    this.path = join(configDir, 'projects', encodeCwd(cwd), `${this.id}.jsonl`)
    mkdirSync(dirname(this.path), { recursive: true })
  }

  raw(text) {
    appendFileSync(this.path, text)
    return this
  }

  bookkeeping(record) {
    return this.raw(`${JSON.stringify({ ...record, sessionId: this.id })}\n`)
  }

  /** Gives the next record's line, without writing it. */
  line(type, fields) {
    now += 1000
    const common = { timestamp: new Date(now).toISOString(), cwd: this.cwd, sessionId: this.id, gitBranch: 'main' }
    const record = { parentUuid: this.leaf, isSidechain: false, type, uuid: randomUUID(), ...common, ...fields }
    if (!record.isSidechain) this.leaf = record.uuid
    return `${JSON.stringify(record)}\n`
  }

  add(type, fields) {
    this.raw(this.line(type, fields))
    return this.leaf
  }

  prompt(content, fields = {}) {
    return this.add('user', { message: { role: 'user', content }, ...fields })
  }

  reply(block, id = `msg_${randomUUID()}`) {
    const content = [typeof block === 'string' ? { type: 'text', text: block } : block]
    return this.add('assistant', { madeBy: 'model', message: { id, role: 'assistant', content } })
  }

  turn(prompt, reply = `echo: ${prompt}`) {
    this.prompt(prompt)
    this.reply(reply)
    this.add('system', { subtype: 'turn_duration' })
    return this
  }

  result(call, content = 'output') {
    const result = [{ type: 'tool_result', tool_use_id: call.id, content }]
    return this.prompt(result, { parentUuid: call.uuid, sourceToolAssistantUUID: call.uuid, toolUseResult: content })
  }

  /** Parallel tool calls of one reply. Their results are still to be written. */
  calls(inputs) {
    const replyId = `msg_${randomUUID()}`
    return inputs.map((input) => {
      const id = `toolu_${randomUUID()}`
      return { id, uuid: this.reply({ type: 'tool_use', id, name: 'Bash', input }, replyId) }
    })
  }

  /** `kept` lists the last records, which go on behind the summary. Older releases name only their range. */
  compact(kept = [], { asRange = false } = {}) {
    const anchorUuid = randomUUID()
    const compactMetadata = kept.length > 0 && {
      preservedSegment: { anchorUuid, headUuid: kept[0], tailUuid: kept.at(-1) },
      ...(!asRange && { preservedMessages: { anchorUuid, uuids: kept } }),
    }
    const boundary = { subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: this.leaf }
    this.add('system', { ...boundary, compactMetadata: compactMetadata || {} })
    return this.prompt('The summary.', { uuid: anchorUuid, isCompactSummary: true })
  }
}
