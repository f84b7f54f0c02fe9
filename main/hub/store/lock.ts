import { closeSync, openSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'libsql'

/** SQLite gives its journal files the mode of the database. */
export function openPrivately(path: string): Sqlite.Database {
  closeSync(openSync(path, 'a', 0o600))
  return new Sqlite(path)
}

/**
 * Gives the function that unlocks, or nothing where another hub has the folder. The system frees this lock when its
 * process dies, and as it is a file of its own, the database stays open to a backup.
 */
export function lock(folder: string): (() => void) | undefined {
  const file = openPrivately(join(folder, 'lock'))
  try {
    file.exec('pragma journal_mode = memory; begin exclusive')
    return () => file.close()
  } catch {
    file.close()
    return undefined
  }
}

export function isLocked(folder: string): boolean {
  const unlock = lock(folder)
  unlock?.()
  return !unlock
}
