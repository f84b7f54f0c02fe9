import {
  Bot,
  ClipboardList,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Search,
  SquareTerminal,
  Wrench,
} from 'lucide-react'
import { useMemo } from 'react'
import { CodeBlock } from '../content/code'
import { FileLink } from '../content/file-link'
import { Markdown } from '../content/markdown'
import { editRows, type Tool, ToolInput, textField } from '../content/tool-input'
import { relativeTo } from '../support/format'
import { useChat } from './chat-context'
import { Fold, Whole } from './fold'
import type { BlockOf, Located, Row } from './rows'

const ICONS: Record<string, LucideIcon> = {
  Agent: Bot,
  AskUserQuestion: MessageCircleQuestion,
  Bash: SquareTerminal,
  Edit: FilePen,
  ExitPlanMode: ClipboardList,
  Glob: Search,
  Grep: Search,
  Read: FileText,
  TaskCreate: ListChecks,
  TaskUpdate: ListChecks,
  TodoWrite: ListChecks,
  WebFetch: Globe,
  WebSearch: Globe,
  Write: FilePlus,
}

const NAMES: Record<string, string> = { AskUserQuestion: 'Question', ExitPlanMode: 'Plan' }

/** The fields that say what a call is about, the most telling first. */
const SUBJECTS = ['command', 'file_path', 'pattern', 'url', 'query', 'subject', 'description', 'skill', 'path', 'plan']
const MAX_SUBJECT_LENGTH = 200

function subjectOf({ input }: Tool, cwd: string): string {
  const question = Array.isArray(input.questions) ? String(input.questions[0]?.question ?? '') : ''
  const subject = SUBJECTS.map((field) => textField(input, field)).find(Boolean) ?? question
  return relativeTo(subject.slice(0, MAX_SUBJECT_LENGTH).replace(/^#+ (.*)[\s\S]*/, '$1'), cwd)
}

function DiffSize({ tool }: { tool: Tool & { truncated?: boolean } }) {
  const rows = useMemo(() => editRows(tool), [tool])
  if (!rows || tool.truncated) return null
  const [added, removed] = ['added', 'removed'].map((kind) => rows.filter((row) => row.kind === kind).length)
  return (
    <span className="diff-size small">
      {!!added && <span className="success">+{added}</span>} {!!removed && <span className="danger">−{removed}</span>}
    </span>
  )
}

function ToolDetails({ call, result }: { call: Located<BlockOf<'tool_use'>>; result: Row['result'] }) {
  const { cwd } = useChat()
  const { name, input } = call.block
  const path = textField(input, 'file_path')
  // The result of an edit that worked only says so.
  const isPlainSuccess = (name === 'Edit' || name === 'Write') && !result?.block.isError
  return (
    <>
      {name === 'Read' ? (
        <FileLink reference={path}>Open {relativeTo(path, cwd)}</FileLink>
      ) : (
        <Whole of={call}>
          {(tool) =>
            name === 'ExitPlanMode' ? (
              <Markdown text={textField(tool.input, 'plan')} />
            ) : (
              <ToolInput tool={tool} cwd={cwd} />
            )
          }
        </Whole>
      )}
      {result?.block.text && !isPlainSuccess && <Whole of={result}>{({ text }) => <CodeBlock code={text} />}</Whole>}
    </>
  )
}

export function ToolRow({ row, block }: { row: Row; block: BlockOf<'tool_use'> }) {
  const { cwd } = useChat()
  const Icon = ICONS[block.name] ?? Wrench
  const summary = (
    <>
      <Icon />
      <span className="tool-name">{NAMES[block.name] ?? block.name.replace(/^mcp__/, '').replace('__', ': ')}</span>
      <span className="truncate mono">{subjectOf(block, cwd)}</span>
      {row.result?.block.isError ? <span className="danger small">Failed</span> : <DiffSize tool={block} />}
    </>
  )
  return (
    <Fold rowKey={row.key} summary={summary}>
      {() => <ToolDetails call={{ ...row, block }} result={row.result} />}
    </Fold>
  )
}
