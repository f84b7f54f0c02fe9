import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const packageJson = (name, scripts) => `${JSON.stringify({ name, type: 'module', scripts }, null, 2)}\n`

export const PROJECTS = {
  storefront: {
    'package.json': packageJson('storefront', {
      test: 'node --test --test-reporter=spec',
      bench: 'node bench/search.js',
    }),
    'README.md': '# Storefront\n\nThe shop’s cart, search and checkout.\n',
    'src/cart.js': `import { taxRateFor } from './tax.js'

/** The amount to charge, in cents. */
export function total(items, country) {
  const rate = taxRateFor(country)
  return items
    .map((item) => Math.round(item.price * (1 + rate)) * item.quantity)
    .reduce((sum, line) => sum + line, 0)
}
`,
    'src/tax.js': `const RATES = { DE: 0.19, FR: 0.2, NL: 0.21 }

export const taxRateFor = (country) => RATES[country] ?? 0
`,
    'src/search.js': `export const search = (products, query) =>
  products.filter((product) => product.name.toLowerCase().includes(query.toLowerCase()))
`,
    // It keeps one window busy, and ends with the demo, which removes its folder.
    'bench/search.js': `import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { search } from '../src/search.js'

for (let size = 1000; size <= 50_000 && existsSync('package.json'); size += 500) {
  const products = Array.from({ length: size }, (_, n) => ({ name: \`Product \${n}\` }))
  const start = performance.now()
  search(products, 'uct 7')
  console.log(\`\${size} products: \${(performance.now() - start).toFixed(1)} ms\`)
  await sleep(1000)
}
`,
  },
  'billing-api': {
    'package.json': packageJson('billing-api', { migrate: 'echo Applied 1 migration to' }),
    'migrations/0007_invoices.sql': `CREATE TABLE invoices (
  id          bigserial PRIMARY KEY,
  customer_id bigint NOT NULL REFERENCES customers,
  issued_at   timestamptz NOT NULL,
  total_cents integer NOT NULL
);
`,
  },
  handbook: {
    'README.md': '# Handbook\n\nA static site, built from `pages/`.\n',
    'pages/index.md': '# Welcome\n',
    'theme/site.css': 'body {\n  background: #fff;\n  color: #222;\n}\n',
  },
}

/** Writes the files into a folder of the rig's, as one git commit. */
export function writeProject(rig, name, files) {
  const cwd = rig.folder(name)
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), content)
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=demo', '-c', 'user.email=demo@example.com', ...args], { cwd, env: rig.env })
  git('init', '--quiet', '--initial-branch=main')
  git('add', '.')
  git('commit', '--quiet', '--message=Start')
  // Claude's trust in a parent folder ends at a repository's root.
  const config = join(rig.home, '.claude.json')
  const saved = JSON.parse(readFileSync(config, 'utf8'))
  writeFileSync(
    config,
    JSON.stringify({ ...saved, projects: { ...saved.projects, [cwd]: { hasTrustDialogAccepted: true } } }),
  )
  return cwd
}
