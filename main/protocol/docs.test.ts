import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { block, commands, errorCode, events, message, prompt, run, windowInfo } from '.'

const PAGE = join(import.meta.dirname, '../../docs/protocol.md')

function fieldsOf(schema) {
  const { properties, required = [] } = z.toJSONSchema(schema, { io: 'input' })
  return Object.entries(properties)
    .map(([name, { enum: choices, const: only }]) => {
      const values = choices ?? (name === 'type' ? [only] : [])
      return `\`${name}${required.includes(name) ? '' : '?'}${values.length > 0 ? `: ${values.join(' \\| ')}` : ''}\``
    })
    .join(', ')
}

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')

const sections = {
  commands: table(
    ['Command', 'Fields', 'Answer', 'Does'],
    Object.entries(commands).map(([name, { fields, answer, doc, changes }]) => [
      `\`${name}\`${changes ? ' •' : ''}`,
      fieldsOf(fields),
      `\`${answer}\``,
      doc,
    ]),
  ),
  events: table(
    ['Event', 'Fields', 'Means'],
    Object.entries(events).map(([name, { fields, doc }]) => [`\`${name}\``, fieldsOf(fields), doc]),
  ),
  shapes: table(
    ['Shape', 'Fields'],
    [
      ...Object.entries({ window: windowInfo, run, prompt, message }).map(([name, schema]) => [name, fieldsOf(schema)]),
      ...block.options.map((option) => ['block', fieldsOf(option)]),
    ],
  ),
  codes: errorCode.options.map((code) => `\`${code}\``).join(', '),
}

test('the tables are what the schemas say (`vitest -u` rewrites them)', async () => {
  const page = readFileSync(PAGE, 'utf8').replace(
    /<!-- (\w+) -->\n.*?<!-- \/\1 -->/gs,
    (_, name) => `<!-- ${name} -->\n${sections[name]}\n<!-- /${name} -->`,
  )
  await expect(page).toMatchFileSnapshot(PAGE)
})
