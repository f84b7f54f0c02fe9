// Runs on each packed app before it is signed. It refuses one that would fail on the user's machine.
import { accessSync, constants } from 'node:fs'
import { join } from 'node:path'
import { Arch } from 'electron-builder'

export default function afterPack({ appOutDir, packager, electronPlatformName, arch }) {
  const target = `${electronPlatformName}-${Arch[arch]}`
  const modules = join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked/node_modules')
  const needed =
    electronPlatformName === 'darwin'
      ? [
          [`@libsql/${target}/index.node`],
          [`node-pty/prebuilds/${target}/pty.node`],
          [`node-pty/prebuilds/${target}/spawn-helper`, constants.X_OK],
        ]
      : [[`@libsql/${target}-gnu/index.node`], ['node-pty/build/Release/pty.node']]
  for (const [file, mode] of needed) {
    try {
      accessSync(join(modules, file), mode)
    } catch ({ code }) {
      throw new Error(`The ${target} app has no usable ${file} (${code}). Run \`npm ci\`, then \`npm run dist\`.`)
    }
  }
}
