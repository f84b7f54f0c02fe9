import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

export const projectsDir = (configDir: string): string => join(configDir, 'projects')

/** The CLI's name for a project's folder. It cannot be decoded, and two folders can share one. */
export const encodeCwd = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-')

/** Where a new session's transcript will most likely appear. */
export const expectedTranscript = (configDir: string, sessionId: string, cwd: string): string =>
  join(projectsDir(configDir), encodeCwd(cwd), `${sessionId}.jsonl`)

/** Finds a transcript by its id, since the CLI shortens and hashes the folder names of deep paths. */
export function findTranscript(configDir: string, sessionId: string, cwd?: string): string | undefined {
  const root = projectsDir(configDir)
  if (!existsSync(root)) return undefined
  const pathIn = (folder: string) => join(root, folder, `${sessionId}.jsonl`)
  if (cwd && existsSync(pathIn(encodeCwd(cwd)))) return pathIn(encodeCwd(cwd))
  return readdirSync(root).map(pathIn).find(existsSync)
}
