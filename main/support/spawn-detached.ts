import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process'
import { closeSync, openSync, readdirSync } from 'node:fs'

/**
 * Starts a program that may outlive us. On Linux a child inherits the files and sockets that Chromium has open, and
 * would hold them for as long as it runs. It gets /dev/null in their places.
 */
export function spawnDetached(
  program: string,
  args: string[],
  { stdio, ...options }: SpawnOptions & { stdio: 'pipe' | 'ignore' },
): ChildProcess {
  const open = new Set(process.platform === 'linux' ? readdirSync('/proc/self/fd').map(Number) : [])
  const nothing = openSync('/dev/null', 'r')
  const placeOf = (fd: number) => (fd < 3 ? stdio : open.has(fd) ? nothing : 'ignore')
  try {
    const places = Array.from({ length: Math.max(2, ...open) + 1 }, (_, fd) => placeOf(fd))
    return spawn(program, args, { ...options, stdio: places, detached: true })
  } finally {
    closeSync(nothing)
  }
}
