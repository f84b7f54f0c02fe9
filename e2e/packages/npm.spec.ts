// The npm package, installed outside the checkout in both of the ways that docs/install.md gives.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { createRig, ROOT, startBackend } from '../rig'
import { runMainJob, runTool } from './main-job'

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const npm = (cwd, ...args) => runTool('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], cwd)

const ways = {
  'npm pack': async (folder) => {
    const [{ filename, files }] = JSON.parse((await npm(ROOT, 'pack', '--json', '--pack-destination', folder)).stdout)
    const extras = files.map(({ path }) => path).filter((path) => !path.startsWith('dist/') || path.endsWith('.map'))
    expect(extras.filter((path) => !/^(README|LICENSE)/.test(path))).toEqual([
      'package.json',
      'scripts/postinstall.mjs',
    ])
    await npm(folder, 'install', '--global', '--prefix', folder, `./${filename}`)
    return { bin: join(folder, 'bin'), modules: join(folder, 'lib/node_modules/claude-proxy/node_modules') }
  },
  'a git URL': async (folder) => {
    writeFileSync(join(folder, 'package.json'), '{}')
    await npm(folder, 'install', `git+${pathToFileURL(ROOT)}`)
    return { bin: join(folder, 'node_modules/.bin'), modules: join(folder, 'node_modules') }
  },
}

test("the CLI that npm installs is the Agent SDK's own version", () => {
  const versions = new Set(Object.values(manifest.optionalDependencies))
  expect([...versions]).toEqual([manifest.devDependencies['@anthropic-ai/claude-agent-sdk']])
})

for (const [[way, install], command] of Object.entries(ways).map((way, index) => [
  way,
  Object.keys(manifest.bin)[index],
])) {
  test(`installed from ${way}, ${command} runs the main job`, async () => {
    const rig = await createRig()
    try {
      const { bin, modules } = await install(rig.folder('installed'))
      expect(existsSync(join(modules, 'electron'))).toBe(false)
      const run = (name, ...args) =>
        runTool('env', ['-i', `HOME=${rig.home}`, `PATH=${rig.env.PATH}`, join(bin, name), ...args])
      for (const name of Object.keys(manifest.bin)) {
        expect((await run(name, '--version')).stdout.trim()).toBe(manifest.version)
        expect((await run(name, '--help')).stdout).toContain('start')
        await expect(run(name, 'start', '--port', 'many')).rejects.toMatchObject({ code: 1 })
      }

      // With no `claude` on the PATH, it runs the one that npm installed.
      rmSync(join(rig.home, 'bin/claude'))
      const backend = await startBackend()
      rig.onClose(backend.close)
      const app = await rig.serve([join(bin, command), 'start', '--port', '0'], backend.env)
      await runMainJob(rig, backend, app.url)
      expect(await app.stop()).toEqual([0, null])

      const hub = await rig.serve([join(bin, command), 'hub', '--port', '0'])
      const worker = await fetch(new URL('/agent/service-worker.js', hub.url))
      expect(worker.headers.get('content-type')).toContain('javascript')
    } finally {
      await rig.close()
    }
  })
}
