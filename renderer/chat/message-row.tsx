import { Brain, Check, CircleStop, FoldVertical } from 'lucide-react'
import { memo } from 'react'
import { useConnection } from '../connection/context'
import { CodeBlock } from '../content/code'
import { Markdown } from '../content/markdown'
import { Callout } from '../ui/feedback'
import { splitAttachments } from './attached'
import { AttachedFile } from './attached-file'
import { Fold, Whole } from './fold'
import { ImageRow } from './image-row'
import type { BlockOf, Row } from './rows'
import { ToolRow } from './tool-row'

function UserText({ row, text }: { row: Row; text: string }) {
  const { id, timestamp, kind } = row.message
  const { prose, paths } = splitAttachments(text)
  const isSentHere = useConnection().outbox.arrived.has(id)
  return (
    <div className="from-user">
      {prose && (
        <p className={kind === 'command' ? 'bubble mono' : 'bubble'} title={new Date(timestamp).toLocaleString()}>
          {prose}
        </p>
      )}
      {paths.map((path) => (
        <AttachedFile key={path} path={path} />
      ))}
      {isSentHere && (
        <span className="delivery row muted small">
          <Check /> Accepted
        </span>
      )}
    </div>
  )
}

function TextRow({ row, block }: { row: Row; block: BlockOf<'text' | 'thinking'> }) {
  const { kind, role } = row.message
  const located = { ...row, block }
  const markdown = () => <Whole of={located}>{({ text }) => <Markdown text={text} />}</Whole>

  if (block.type === 'thinking' || kind === 'compaction') {
    const [Icon, name] = kind === 'compaction' ? [FoldVertical, 'Conversation compacted'] : [Brain, 'Thinking']
    const summary = (
      <>
        <Icon /> <span className="tool-name">{name}</span>
      </>
    )
    return (
      <Fold rowKey={row.key} summary={summary}>
        {markdown}
      </Fold>
    )
  }
  if (kind === 'interrupt') {
    return (
      <p className="fold-summary row">
        <CircleStop /> {block.text}
      </p>
    )
  }
  if (kind === 'error') return <Callout tone="attention">{block.text}</Callout>
  if (kind === 'command_output') return <Whole of={located}>{({ text }) => <CodeBlock code={text} />}</Whole>
  if (role === 'user') return <Whole of={located}>{({ text }) => <UserText row={row} text={text} />}</Whole>
  return <div className="from-claude">{markdown()}</div>
}

function RowContent({ row }: { row: Row }) {
  const { block, message } = row
  if (block.type === 'tool_use') return <ToolRow row={row} block={block} />
  if (block.type !== 'image') return <TextRow row={row} block={block} />
  const isFromTool = message.blocks.some(({ type }) => type === 'tool_result')
  return (
    <div className={isFromTool ? 'fold-body' : 'from-user'}>
      <ImageRow image={{ ...row, block }} />
    </div>
  )
}

export const MessageRow = memo(
  ({ row, isHit }: { row: Row; isHit: boolean }) => (
    <div className="chat-column">
      <div className="chat-row" data-hit={isHit || undefined}>
        <RowContent row={row} />
      </div>
    </div>
  ),
  (a, b) => a.row.block === b.row.block && a.row.result?.block === b.row.result?.block && a.isHit === b.isHit,
)
