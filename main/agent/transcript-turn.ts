import { fieldsOf, stringOf, type TranscriptRecord, textOf, toMessage } from '../claude/records'
import { toSessionMessage } from '../claude/session-message'
import { readBatch } from '../claude/transcript-tail'
import { ABORTED, addUsage, emptyResult, NOBODY_TO_ASK, type TurnListener, type TurnResult, type Usage } from './turn'

type Denial = TurnResult['permissionDenials'][number]

/** A turn that some other process runs, read from its transcript into the messages and the result of a run. */
export class TranscriptTurn {
  private isPastPrompt = false
  private error?: string
  /** Each block of a reply is a record of its own, and repeats the reply's usage. */
  private readonly usageByReply = new Map<string, Usage>()
  private readonly toolCalls = new Map<string, Denial>()
  private readonly denials: Denial[] = []

  constructor(
    private readonly promptId: string,
    private readonly path: string,
    private offset: number,
    private readonly emit: TurnListener,
  ) {}

  readOn(): void {
    for (
      let batch = readBatch(this.path, this.offset);
      batch.end > this.offset;
      batch = readBatch(this.path, batch.end)
    ) {
      this.offset = batch.end
      for (const { record } of batch.records) {
        if (this.isPastPrompt) this.take(record)
        this.isPastPrompt ||= record.uuid === this.promptId
      }
    }
  }

  result(sessionId: string): TurnResult {
    // Stopped before its first word, a turn leaves no mark of that in the transcript.
    const error = this.usageByReply.size === 0 ? ABORTED : this.error
    const result = { ...emptyResult(sessionId), permissionDenials: this.denials, error }
    for (const usage of this.usageByReply.values()) addUsage(result, usage)
    return result
  }

  private take(record: TranscriptRecord): void {
    const whole = toSessionMessage(record)
    if (!whole) return
    const { type, uuid, session_id, message, parent_tool_use_id } = whole
    this.emit({ name: 'message', data: { type, uuid, session_id, message, parent_tool_use_id } })

    const { id, usage } = fieldsOf(message)
    if (type === 'assistant') this.usageByReply.set(stringOf(id), fieldsOf(usage))
    const { kind, blocks = [] } = toMessage(record) ?? {}
    if (kind === 'error') this.error = textOf(blocks)
    if (kind === 'interrupt') this.error = ABORTED
    for (const block of blocks) {
      if (block.type === 'tool_use') {
        this.toolCalls.set(block.id, { tool_name: block.name, tool_use_id: block.id, tool_input: block.input })
      }
      const denied = block.type === 'tool_result' && block.isError && block.text.includes(NOBODY_TO_ASK)
      const call = denied && this.toolCalls.get(block.toolUseId)
      if (call) this.denials.push(call)
    }
  }
}
