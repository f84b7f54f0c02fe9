import { existsSync } from 'node:fs'
import * as files from '../../files'
import { ProxyError } from '../../protocol'
import { resolveFolder } from '../../support/user-path'
import type { Handlers } from '../handlers'
import type { Services } from '../services'

const MAX_RECENT_FOLDERS = 10

const encoded = ({ data, ...file }: files.FileContents) => ({ ...file, data: data.toString('base64') })

export function fileHandlers({ host, history, programs, windows }: Services) {
  const attachments = [files.attachmentsDir(host)]
  const openCheckout = async (cwd: string) =>
    files.Checkout.open(await resolveFolder(cwd), await programs.environment())

  return {
    async list_directories({ path }) {
      const [listing, projects] = await Promise.all([files.listDirectories(path), history.listProjects()])
      const recent = projects.map(({ cwd }) => cwd).filter(existsSync)
      return { ...listing, recent: recent.slice(0, MAX_RECENT_FOLDERS) }
    },
    read_file: async ({ windowId, path }) =>
      encoded(await files.readNamedFile(windows.describe(windowId).cwd, path, attachments)),
    read_project_file: async ({ cwd, path }) =>
      encoded(await files.readProjectFile(await resolveFolder(cwd), path, attachments)),
    async list_files({ cwd, path }) {
      const nodes = await files.readTree(await resolveFolder(cwd), path, 1)
      return {
        entries: nodes.map((node) => (node.type === 'dir' ? { name: node.name, path: node.path, type: 'dir' } : node)),
      }
    },
    find_files: async ({ cwd, query }) => ({
      paths: await files.findFiles(await resolveFolder(cwd), query, await programs.environment()),
    }),
    async git_status({ cwd }) {
      const status = await (await openCheckout(cwd))?.status()
      return { isRepository: status !== undefined, changes: [], ...status }
    },
    async git_diff({ cwd, path }) {
      const checkout = await openCheckout(cwd)
      if (!checkout) throw new ProxyError('bad_request', `${cwd} is not in a git checkout.`)
      return checkout.diff(path)
    },
    list_slash_commands: async ({ cwd }) => ({
      commands: await files.listSlashCommands(await resolveFolder(cwd), host.claudeConfigDir),
    }),
    upload_file: ({ name, data }) => files.storeUpload(host, name, data),
  } satisfies Partial<Handlers>
}
