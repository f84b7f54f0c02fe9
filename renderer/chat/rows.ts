import type { Block, Message } from '../../main/protocol'

export type BlockOf<Type extends Block['type']> = Extract<Block, { type: Type }>

/** A block, and where to find it whole. */
export interface Located<B extends Block = Block> {
  message: Message
  index: number
  block: B
}

export interface Row extends Located<Exclude<Block, { type: 'tool_result' }>> {
  key: string
  result?: Located<BlockOf<'tool_result'>>
}

/** One row per block, but a tool's result joins its call. A page adds rows only at its own end of the list. */
export function toRows(messages: Message[]): Row[] {
  const rows: Row[] = []
  const calls = new Map<string, Row>()
  for (const message of messages) {
    for (const [index, block] of message.blocks.entries()) {
      if (block.type === 'tool_result') {
        const call = calls.get(block.toolUseId)
        if (call) call.result = { message, index, block }
        continue
      }
      const row = { key: `${message.id}:${index}`, message, index, block }
      if (block.type === 'tool_use') calls.set(block.id, row)
      rows.push(row)
    }
  }
  return rows
}

/** `added` after `messages`, without those that are there already. */
export function append(messages: Message[], added: Message[]): Message[] {
  const known = new Set(messages.map(({ id }) => id))
  return [...messages, ...added.filter(({ id }) => !known.has(id) && known.add(id))]
}
