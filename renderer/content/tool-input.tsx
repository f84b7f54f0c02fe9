import { useMemo } from 'react'
import type { Prompt } from '../../main/protocol'
import { plural, relativeTo, revealHidden } from '../support/format'
import { CodeBlock } from './code'
import { Diff } from './diff'
import { type DiffRow, rowsOfEdit } from './diff-rows'
import { FileLink } from './file-link'

export type Tool = NonNullable<Prompt['tool']>

export const textField = (input: Tool['input'], name: string): string =>
  typeof input[name] === 'string' ? input[name] : ''

/** What an Edit or a Write does to its file. */
export function editRows({ name, input }: Tool): DiffRow[] | undefined {
  const text = (field: string) => revealHidden(textField(input, field).replaceAll('\r\n', '\n'))
  if (name === 'Edit') return rowsOfEdit(text('old_string'), text('new_string'))
  return name === 'Write' ? rowsOfEdit('', text('content')) : undefined
}

const SHOWN_FIELDS = new Set(['command', 'description'])

/** All that a tool is given, exactly: this is what a person approves. */
export function ToolInput({ tool, cwd }: { tool: Tool; cwd: string }) {
  const { name, input } = tool
  const rows = useMemo(() => editRows(tool), [tool])
  if (rows) {
    const path = textField(input, 'file_path')
    return (
      <div className="code-block">
        <header className="row">
          <span className="mono grow">
            <FileLink reference={path}>{revealHidden(relativeTo(path, cwd))}</FileLink>
          </span>
          {input.replace_all === true && <span className="badge">Every occurrence</span>}
          {name === 'Write' && <span className="badge">Whole file</span>}
        </header>
        <Diff rows={rows} path={path} />
      </div>
    )
  }
  if (name !== 'Bash') return <CodeBlock code={revealHidden(JSON.stringify(input, null, 2))} language="json" />

  const command = revealHidden(textField(input, 'command'))
  const options = Object.entries(input).filter(([field]) => !SHOWN_FIELDS.has(field))
  return (
    <>
      {/* The end of a long command can be below the fold. */}
      {(command.length > 200 || command.includes('\n')) && (
        <p className="muted small">
          {plural(command.split('\n').length, 'line')}, {plural(command.length, 'character')}
        </p>
      )}
      <CodeBlock code={command} language="bash" />
      {options.length > 0 && (
        <p className="mono muted">{options.map(([field, value]) => `${field}: ${JSON.stringify(value)}`).join(', ')}</p>
      )}
    </>
  )
}
