// npm run bench -- [names…] [--scale 10]
// Each benchmark times the product beside its baseline in the same run. `target` is the highest allowed ratio.
import { readdirSync } from 'node:fs'
import { parseArgs } from 'node:util'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: 'string', default: '1' } },
})
const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'run.ts')
  .map((file) => file.slice(0, -3))
const unknown = positionals.find((name) => !all.includes(name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`)
  process.exit(2)
}

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 })
const fraction = (ratio) => (ratio > 0 && ratio <= 0.5 ? `1/${figure(1 / ratio)}` : figure(ratio))

for (const name of positionals.length > 0 ? positionals : all) {
  const rows = await (await import(`./${name}.ts`)).default({ scale: Number(values.scale) })
  console.log(`\n## ${name}\n\n| Work | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|`)
  for (const { name, unit, ours, baseline, baselineName, target } of rows) {
    const ratio = baseline ? ours / baseline : ours && Number.POSITIVE_INFINITY
    const beside = baseline === undefined ? ['', ''] : [`${baselineName}: ${figure(baseline)} ${unit}`, fraction(ratio)]
    const verdict = target === undefined ? '' : `${fraction(target)}${ratio <= target ? '' : ' **missed**'}`
    console.log(`| ${[name, `${figure(ours)} ${unit}`, ...beside, verdict].join(' | ')} |`)
  }
}
process.exit()
