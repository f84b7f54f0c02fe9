import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import which from 'which'

/** A bus that starts no service by itself. */
const BUS_CONFIG = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

export const missingPrograms = (...names) => names.filter((name) => !which.sync(name, { nothrow: true }))

/** Starts a program in the rig's environment, and ends it with the rig. */
export function startProgram(rig, name, ...args) {
  const child = spawn(which.sync(name), args, { env: rig.env, stdio: ['pipe', 'pipe', 'ignore'] })
  const exited = once(child, 'exit')
  rig.onClose(() => {
    child.kill()
    return exited
  })
  return child
}

const firstLine = async (child) => String(await once(child.stdout, 'data')).trim()

/** On Linux, gives the rig a screen and a session bus of its own, so that a test never touches the developer's desktop. */
export async function addDisplay(rig) {
  if (process.platform !== 'linux') return
  const missing = missingPrograms('Xvfb', 'dbus-daemon', 'openbox')
  if (missing.length > 0) throw new Error(`${missing} not found. Run: sudo apt install xvfb dbus openbox`)
  const screen = startProgram(rig, 'Xvfb', '-displayfd', '1', '-screen', '0', '1440x900x24', '-noreset')
  rig.env.DISPLAY = `:${await firstLine(screen)}`
  const config = join(rig.home, 'bus.conf')
  writeFileSync(config, BUS_CONFIG)
  const bus = startProgram(rig, 'dbus-daemon', `--config-file=${config}`, '--print-address')
  rig.env.DBUS_SESSION_BUS_ADDRESS = await firstLine(bus)
  // Without a window manager, no window has the focus.
  await firstLine(startProgram(rig, 'openbox', '--startup', 'echo ready'))
}
