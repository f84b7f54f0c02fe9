import { execFileSync } from 'node:child_process'

export default function build() {
  if (!process.env.SKIP_BUILD) execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' })
}
