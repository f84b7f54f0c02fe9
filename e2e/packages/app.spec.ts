// The packaged app, with its fuses set. PACKAGED_APP names a built program to test; otherwise one is built.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { expect, test } from '../desktop/app'
import { ROOT } from '../rig'
import { runMainJob, runTool } from './main-job'

const PROGRAMS = {
  'linux-x64': 'linux-unpacked/claude-proxy-desktop',
  'linux-arm64': 'linux-arm64-unpacked/claude-proxy-desktop',
  'darwin-x64': 'mac/Claude Proxy.app/Contents/MacOS/Claude Proxy',
  'darwin-arm64': 'mac-arm64/Claude Proxy.app/Contents/MacOS/Claude Proxy',
}

/** The real configuration, made to pack the Electron in ELECTRON_OVERRIDE_DIST_PATH where there is one. */
function configuration(runtime = process.env.ELECTRON_OVERRIDE_DIST_PATH) {
  const real = readFileSync(join(ROOT, 'electron-builder.yml'), 'utf8')
  if (!runtime) return real
  const version = readFileSync(join(runtime, 'version'), 'utf8').trim()
  const custom = `${real}electronDist: ${runtime}\nelectronVersion: ${version}\n`
  const loaderHook = join(runtime, 'resources/app/after-build.cjs')
  if (!existsSync(loaderHook)) return custom
  // An old runtime starts through a loader outside the asar, and lacks the newest fuse.
  const fewerFuses = custom.replace(/^ +(onlyLoadAppFromAsar|grantFileProtocolExtraPrivileges):.*\n/gm, '')
  return `${fewerFuses}afterAllArtifactBuild: ${loaderHook}\n`
}

async function buildApp(rig) {
  const output = mkdtempSync(join(tmpdir(), 'claude-proxy-release-'))
  rig.onClose(() => rmSync(output, { recursive: true }))
  const config = join(output, 'electron-builder.yml')
  writeFileSync(config, configuration())
  const flags = ['--dir', `--${process.arch}`, `-c.directories.output=${output}`, `--config=${config}`]
  const { stdout } = await runTool(process.execPath, ['scripts/dist.mjs', ...flags])
  expect(stdout).toContain('This build is unsigned')

  const files = readdirSync(output, { recursive: true })
  expect(files.filter((file) => file.includes('claude-agent-sdk'))).toEqual([])
  expect(files.filter((file) => file.endsWith('.node'))).toHaveLength(2)
  return join(output, PROGRAMS[`${process.platform}-${process.arch}`])
}

test('the packaged app runs the main job', async ({ rig, backend }) => {
  const program = process.env.PACKAGED_APP ?? (await buildApp(rig))
  const flags = [
    '--remote-debugging-port=0',
    '--use-mock-keychain',
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
  ]
  // Were it not for the fuse, this variable would start plain Node instead.
  const app = await rig.serve([program, ...flags], { ...backend.env, ELECTRON_RUN_AS_NODE: '1' })
  await runMainJob(rig, backend, app.url)

  const [, endpoint] = app.output().match(/DevTools listening on (\S+)/)
  const browser = await chromium.connectOverCDP(endpoint, { noDefaults: true })
  const [dashboard] = browser.contexts()[0].pages()
  await expect(dashboard.getByText('проект').first()).toBeVisible()
  await browser.close()

  expect(await app.stop()).toEqual([0, null])
  expect(await rig.tmux('list-panes', '-a', '-F', '#{pane_dead} #{pane_current_path}')).toMatch(/^0 .*проект$/m)
})
