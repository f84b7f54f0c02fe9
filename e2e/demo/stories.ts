import { join } from 'node:path'
import { textOf } from '../rig/model'

/** In plan mode, the CLI tells the model where to write its plan. */
export const PLAN_FILE = /\/[\w/.-]+\/plans\/[\w-]+\.md/

const say = (text) => ({ text: text.split(/(?<=\n)/), gapMs: 60 })
const use = (tool, input) => ({ tool, input })

/** Each is one window: what is asked, the model's replies in turn, and the status in which it is left. */
export const STORIES = [
  {
    name: 'Fix cart rounding',
    project: 'storefront',
    permissionMode: 'acceptEdits',
    until: 'idle',
    prompt: 'Large orders are charged a few cents too much. Find out why, fix it and add a test.',
    replies: (file) => [
      [
        { thinking: 'An error that grows with the order points at rounding before the quantity is applied.' },
        use('Read', { file_path: file('src/cart.js') }),
      ],
      [
        say('Tax is rounded on each unit, so the error is multiplied by the quantity. I’ll round once, on the total.'),
        use('Edit', {
          file_path: file('src/cart.js'),
          old_string: `  const rate = taxRateFor(country)
  return items
    .map((item) => Math.round(item.price * (1 + rate)) * item.quantity)
    .reduce((sum, line) => sum + line, 0)`,
          new_string: `  const rate = taxRateFor(country)
  const net = items.reduce((sum, item) => sum + item.price * item.quantity, 0)
  return Math.round(net * (1 + rate))`,
        }),
      ],
      [
        use('Write', {
          file_path: file('test/cart.test.js'),
          content: `import assert from 'node:assert'
import { test } from 'node:test'
import { total } from '../src/cart.js'

test('rounds tax once per order', () => {
  assert.equal(total([{ price: 199, quantity: 40 }], 'DE'), 9472)
})
`,
        }),
      ],
      [use('Bash', { command: 'npm test', description: 'Run the tests' })],
      [
        say(`Fixed in \`src/cart.js:6\`, and the new test in \`test/cart.test.js\` passes.

| Order | Before | After |
|---|---|---|
| 1 × €1.99 | €2.37 | €2.37 |
| 40 × €1.99 | €94.80 | **€94.72** |

Invoices that were already issued keep their old totals.`),
      ],
    ],
  },
  {
    name: 'Speed up invoices',
    project: 'billing-api',
    permissionMode: 'acceptEdits',
    until: 'waiting',
    prompt: 'Listing a customer’s invoices takes seconds on staging. Can you make it fast?',
    replies: (file) => [
      [use('Read', { file_path: file('migrations/0007_invoices.sql') })],
      [
        say('Nothing indexes `customer_id`, so every listing scans the whole table.'),
        use('Write', {
          file_path: file('migrations/0008_invoices_by_customer.sql'),
          content: 'CREATE INDEX CONCURRENTLY invoices_by_customer\n  ON invoices (customer_id, issued_at DESC);\n',
        }),
      ],
      [
        use('Bash', {
          command: 'npm run migrate -- staging',
          description: 'Apply the new index to the staging database',
        }),
      ],
      [say('The index is in `migrations/0008_invoices_by_customer.sql`. It builds concurrently, so it locks nothing.')],
    ],
  },
  {
    name: 'Dark theme',
    project: 'handbook',
    permissionMode: 'plan',
    until: 'waiting',
    prompt: 'Plan a dark theme for the handbook.',
    replies: (file, planFile) => [
      [use('Read', { file_path: file('theme/site.css') })],
      [
        say('The colours are all in one file, so this is a small change. One thing to settle first.'),
        use('AskUserQuestion', {
          questions: [
            {
              question: 'How should readers get the dark theme?',
              header: 'Switching',
              multiSelect: false,
              options: [
                { label: 'Follow the system', description: 'CSS only' },
                { label: 'Add a toggle', description: 'Remembered in the browser' },
              ],
            },
          ],
        }),
      ],
      [
        use('Write', {
          file_path: planFile,
          content:
            '## Dark theme\n\n1. Move the colours in `theme/site.css` into variables.\n2. Add a dark set.\n3. Check the contrast of links and code.',
        }),
      ],
      [use('ExitPlanMode', {})],
      [say('That is as far as this script goes.')],
    ],
  },
  {
    name: 'Profile search',
    project: 'storefront',
    permissionMode: 'default',
    until: 'tool_use',
    prompt: 'How does product search scale with the size of the catalogue?',
    replies: () => [
      [
        say('It filters the whole list on each query, so I expect it to be linear. I’ll measure it.'),
        use('Bash', { command: 'npm run bench', description: 'Time search at growing sizes' }),
      ],
      [
        say(
          'The timings are above. `src/search.js` lowercases every name on each query; doing so once would help most.',
        ),
      ],
    ],
  },
]

const FALLBACK = `This is the real Claude Code, but its **model is scripted**, so I cannot answer that. These lines work:

- \`do:tool Bash {"command":"touch hello.txt"}\` asks for a permission
- \`do:slow 30 300\` streams a long reply
- \`do:fail 400\` gives an API error`

/** The rig's `reply` hook. `folderOf` gives a project's folder. */
export function tellStories({ messages, tools }, folderOf) {
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && textOf(content).trim())
  const prompt = textOf(messages[asked]?.content)
  const story = STORIES.find((story) => prompt.includes(story.prompt))
  // With no tools, the CLI is asking for a title or a summary.
  if (!tools?.length) return story && { blocks: [{ text: [JSON.stringify({ title: story.name })] }] }
  if (/^do:/m.test(prompt)) return undefined
  const step = messages.slice(asked).filter(({ role }) => role === 'assistant').length
  const planFile = PLAN_FILE.exec(JSON.stringify(messages))?.[0]
  return { blocks: story?.replies((path) => join(folderOf(story.project), path), planFile)[step] ?? [say(FALLBACK)] }
}
