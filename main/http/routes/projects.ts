import { z } from 'zod'
import type { Core } from '../../core'
import { listDirectories, readRawFile, readTextFile, readTree } from '../../files'
import { events, project, treeEntry } from '../../protocol'
import { filePath, folderPath } from '../../protocol/define'
import { failures, OK, ok } from '../errors'
import type { App } from '../server'
import { sessionStatuses, sessionView } from './session-state'

const tags = ['Projects and files']
const params = z.object({ id: z.string().describe("The project's id") })
const NO_PROJECT = { 404: 'no such project' }

const treeNode = treeEntry.extend({
  // Not checked level by level, which on a large tree would cost more than reading it.
  children: z.array(z.unknown()).optional().describe("A folder's entries, in the same form"),
})

const fileRoute = (summary: string, limit: string, success: z.ZodType) => ({
  tags,
  summary,
  params,
  querystring: z.object({ path: filePath.describe("From the project's root, or absolute") }),
  response: {
    200: success,
    ...failures({
      400: 'no path, or not a file',
      403: 'outside the project',
      404: 'no such project or file',
      413: `over ${limit}`,
    }),
  },
})

export function addProjectRoutes(app: App, core: Core): void {
  const { history } = core
  const rootOf = async (id: string) => (await history.getProject(id)).cwd

  app.get(
    '/api/project',
    { schema: { tags, summary: 'Lists projects, newest first', response: { 200: z.array(project) } } },
    () => history.listProjects(),
  )

  app.post(
    '/api/project/link',
    {
      schema: {
        tags,
        summary: 'Adds a folder as a project',
        body: z.object({ cwd: folderPath }),
        response: { 200: ok.extend({ id: z.string(), cwd: z.string() }), ...failures({ 400: 'not a folder' }) },
      },
    },
    async ({ body }) => ({ ...OK, ...(await history.linkProject(body.cwd)) }),
  )

  app.get(
    '/api/project/:id/session',
    {
      schema: {
        tags,
        summary: "Lists a project's sessions, newest first",
        params,
        response: { 200: z.array(sessionView), ...failures(NO_PROJECT) },
      },
    },
    async ({ params }) => {
      const sessions = await history.listSessions({ cwd: await rootOf(params.id) })
      const statusOf = sessionStatuses(core)
      return sessions.map((session) => ({ ...session, status: statusOf(session.id) }))
    },
  )

  app.get(
    '/api/project/:id/tree',
    {
      schema: {
        tags,
        summary: 'Lists files, folders first, without dot-names, `node_modules` and `dist`',
        params,
        querystring: z.object({ path: z.string().default('/'), depth: z.coerce.number().int().min(1).optional() }),
        response: {
          200: z.array(treeNode),
          ...failures({ 403: 'outside the project', 404: 'no such project or folder' }),
        },
      },
    },
    async ({ params, query }) => readTree(await rootOf(params.id), query.path, query.depth),
  )

  const textFile = z.object({ path: z.string(), content: z.string(), size: z.number() })
  app.get(
    '/api/project/:id/file',
    { schema: fileRoute('Reads a text file', '1 MiB', textFile) },
    async ({ params, query }) => readTextFile(await rootOf(params.id), query.path),
  )

  app.get(
    '/api/project/:id/file/raw',
    { schema: fileRoute('Reads any file', '20 MiB', z.unknown().describe('the bytes, typed by extension')) },
    async ({ params, query }, reply) => {
      const { mediaType, data } = await readRawFile(await rootOf(params.id), query.path)
      // An HTML or SVG file must not run in the origin that holds the browser's secret, by itself or as a script.
      const type = /script/.test(mediaType) ? 'text/plain' : mediaType
      return reply.type(type).header('content-security-policy', "sandbox; default-src 'none'").send(data)
    },
  )

  app.get(
    '/api/fs/dirs',
    {
      schema: {
        tags,
        summary: 'Lists the folders in a folder; home by default',
        querystring: z.object({ path: z.string().optional() }),
        response: {
          200: events.directories.fields.omit({ recent: true }),
          ...failures({ 400: 'not a folder', 404: 'no such folder' }),
        },
      },
    },
    ({ query }) => listDirectories(query.path),
  )
}
