import { createHash } from 'node:crypto'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { encodeCwd } from '../claude/paths'
import type { Project } from '../protocol'
import type { Host } from '../support/host'
import { StateFile } from '../support/state-file'
import type { Session } from './catalog'

/** Linked projects, and those whose folder name is shared: an id must never pass to another project. */
const pinned = z.array(z.object({ id: z.string(), cwd: z.string(), linkedAt: z.number().optional() }))
type Pinned = z.infer<typeof pinned>

const withHash = (name: string, cwd: string) => `${name}-${createHash('sha256').update(cwd).digest('hex').slice(0, 8)}`

/** A project is a working folder: the `cwd` in the records, since the name of a transcript's folder is ambiguous. */
export class Projects {
  private readonly file: StateFile<Pinned>
  private pins: Pinned

  constructor(host: Host) {
    this.file = new StateFile(join(host.stateDir, 'projects.json'), pinned, host)
    this.pins = this.file.read() ?? []
  }

  /** Newest first, like `sessions`. */
  list(sessions: Session[]): Project[] {
    const byCwd = new Map<string, Project & { since: number }>()
    for (const { path, modifiedAt, info } of sessions) {
      const { cwd, createdAt = modifiedAt } = info
      const project = byCwd.get(cwd) ?? { id: '', cwd, sessionCount: 0, updatedAt: modifiedAt, since: createdAt }
      project.id ||= basename(dirname(path))
      project.sessionCount++
      project.since = Math.min(project.since, createdAt)
      byCwd.set(cwd, project)
    }
    this.pinSharedNames([...byCwd.values()].sort((a, b) => a.since - b.since))
    for (const { id, cwd, linkedAt } of this.pins) {
      const linked = linkedAt ? { cwd, sessionCount: 0, updatedAt: linkedAt, since: linkedAt } : undefined
      const project = byCwd.get(cwd) ?? linked
      if (project) byCwd.set(cwd, { ...project, id })
    }
    return [...byCwd.values()].map(({ since: _, ...project }) => project).sort((a, b) => b.updatedAt - a.updatedAt)
  }

  link(cwd: string, sessions: Session[]): Project {
    const projects = this.list(sessions)
    const known = projects.find((project) => project.cwd === cwd)
    const pin = this.pins.find((pin) => pin.cwd === cwd)
    const name = encodeCwd(cwd)
    const isTaken = [...projects, ...this.pins].some(({ id }) => id === name)
    const id = known?.id ?? pin?.id ?? (isTaken ? withHash(name, cwd) : name)
    const linkedAt = pin?.linkedAt ?? Date.now()
    this.save([...this.pins.filter((other) => other !== pin), { id, cwd, linkedAt }])
    return known ?? { id, cwd, sessionCount: 0, updatedAt: linkedAt }
  }

  /** Of the projects that share a name, the oldest keeps it. */
  private pinSharedNames(oldestFirst: Project[]): void {
    const pinnedCwds = new Set(this.pins.map(({ cwd }) => cwd))
    const owners = new Map(this.pins.map(({ id, cwd }) => [id, cwd]))
    const added: Pinned = []
    for (const { id, cwd } of oldestFirst.filter(({ cwd }) => !pinnedCwds.has(cwd))) {
      const owner = owners.get(id)
      if (!owner) {
        owners.set(id, cwd)
        continue
      }
      if (!pinnedCwds.has(owner)) added.push({ id, cwd: owner })
      pinnedCwds.add(owner)
      added.push({ id: withHash(id, cwd), cwd })
    }
    if (added.length > 0) this.save([...this.pins, ...added])
  }

  private save(pins: Pinned): void {
    this.file.write(pins)
    this.pins = pins
  }
}
