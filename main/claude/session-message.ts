import { fieldsOf, stringOf, type TranscriptRecord } from './records'

/** The fields that the Agent SDK declares for a message of `getSessionMessages`, and its timestamp. */
export interface SessionMessage {
  type: 'user' | 'assistant'
  uuid: string
  session_id: string
  message: unknown
  parent_tool_use_id: null
  parent_agent_id: null
  timestamp?: string
}

/** Meta records from these senders are conversation all the same. */
const OUTSIDE_SENDERS = new Set(['channel', 'observer', 'observer-activity', 'slack-ping', 'voice-call', 'peer'])

const isHidden = ({ isMeta, origin }: TranscriptRecord) =>
  Boolean(isMeta) && !OUTSIDE_SENDERS.has(stringOf(fieldsOf(origin).kind))

function isQuietReply({ closesQuietTurn, message }: TranscriptRecord): boolean {
  const { content } = fieldsOf(message)
  if (!closesQuietTurn || !Array.isArray(content) || content.length !== 1) return false
  const { text } = fieldsOf(content[0])
  return text === '' || text === 'No response requested.'
}

export function toSessionMessage(record: TranscriptRecord): SessionMessage | undefined {
  const shaped = (type: SessionMessage['type'], uuid: unknown, message: unknown): SessionMessage => ({
    type,
    uuid: stringOf(uuid),
    session_id: stringOf(record.sessionId),
    message,
    parent_tool_use_id: null,
    parent_agent_id: null,
    timestamp: stringOf(record.timestamp) || undefined,
  })
  if (record.isSidechain || record.teamName) return undefined
  if (record.type === 'user' || record.type === 'assistant') {
    return isHidden(record) || isQuietReply(record) ? undefined : shaped(record.type, record.uuid, record.message)
  }
  const attachment = fieldsOf(record.attachment)
  if (attachment.type !== 'queued_command' || attachment.prompt === undefined || isHidden(attachment)) return undefined
  return shaped('user', attachment.source_uuid || record.uuid, { role: 'user', content: attachment.prompt })
}
