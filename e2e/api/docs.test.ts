import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { CLI, ROOT } from '../rig'
import { QUESTION, startProduct } from './product'

const asksForQuestion = ({ messages, tools }) =>
  tools?.length && JSON.stringify(messages.findLast(({ role }) => role === 'user')).includes('Ask me which colour')
const { rig, app, api, cwd } = await startProduct({
  reply: (body) =>
    asksForQuestion(body) ? { blocks: [{ tool: 'AskUserQuestion', input: { questions: [QUESTION] } }] } : undefined,
})
const read = (name) => readFileSync(join(ROOT, name), 'utf8')

function shapeOf({ type, items, properties, required = [] }) {
  if (type === 'array') return `[${shapeOf(items)}]`
  return `{${Object.keys(properties)
    .map((name) => (required.includes(name) ? name : `${name}?`))
    .join(', ')}}`
}

function describeRoute(
  path,
  method,
  { summary, parameters = [], requestBody, responses: { 200: success, ...failures } },
) {
  const show = ({ content }) => {
    const { schema } = content['application/json']
    return schema.type ? `\`${shapeOf(schema)}\`` : success.description
  }
  const query = parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => `${name}=`)
  const url = path.replace('/api', '').replace('{id}', ':id') + (query.length > 0 ? `?${query.join('&')}` : '')
  const route = `${method.toUpperCase()} \`${url}\`${requestBody ? ` ${show(requestBody)}` : ''}`
  const errors = Object.entries(failures).map(([status, { description }]) => `${status} ${description}`)
  return `| ${route} | ${summary} | ${show(success)} | ${errors.join('; ')} |`
}

test('the route table is what the schemas say (`vitest -u` rewrites it)', async () => {
  const routes = Object.entries((await api.get('/docs/json')).body.paths).sort(([a], [b]) => (a < b ? -1 : 1))
  const rows = routes.flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => describeRoute(path, method, operation)),
  )
  const table = ['| Route | Does | Answer | Errors |', '|---|---|---|---|', ...rows].join('\n')
  const page = read('docs/http-api.md').replace(/(?<=<!-- routes -->\n).*(?=<!-- \/routes -->)/s, () => `${table}\n`)
  await expect(page).toMatchFileSnapshot(join(ROOT, 'docs/http-api.md'))
})

const LOCAL_API = /(127\.0\.0\.1|localhost):8003/g
const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
const examples = pages
  .filter((name) => name.endsWith('.md') && name !== 'docs/hub.md' && existsSync(join(ROOT, name)))
  .map((name) => {
    const blocks = [...read(name).matchAll(/^```\w*\n(.*?)^```/gms)].map(([, block]) => block)
    return [name, blocks.filter((block) => /\bcurl .*(\$API|:8003)/s.test(block)).join('\n')]
  })
  .filter(([, script]) => script)

symlinkSync(CLI, join(rig.home, 'bin/claude-proxy'))
writeFileSync(join(cwd, 'README.md'), '# App\n')

test.each(examples)('the curl examples of %s run', async (name, example) => {
  // An example is run whole, so it must stand apart from installing, starting and other hosts.
  expect(example.replace(LOCAL_API, '')).not.toMatch(/\b(npm|npx|brew|sudo|start)\b|:\/\/\w/)
  const strictly = 'set -euo pipefail; curl() { command curl --fail-with-body --show-error "$@"; }\n'
  const script = strictly + example.replace(LOCAL_API, new URL(app.url).host)
  const { stdout } = await promisify(execFile)('bash', ['-c', script], { cwd, env: rig.env })
  expect(stdout).not.toMatch(/^event: error/m)
  expect(stdout).toMatch(name === 'docs/http-api.md' ? /tool said: .*Blue/ : /\S/)
})
