import { z } from 'zod'
import { command, event, filePath, sessionId } from './define'
import { block, message } from './messages'

export const project = z.object({ id: z.string(), cwd: z.string(), sessionCount: z.number(), updatedAt: z.number() })
export type Project = z.infer<typeof project>

export const sessionSummary = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  lastModified: z.number(),
  createdAt: z.number().optional(),
  gitBranch: z.string().optional(),
})
export type SessionSummary = z.infer<typeof sessionSummary>

export const searchHit = z.object({
  sessionId: z.string(),
  cwd: z.string(),
  title: z.string(),
  messageId: z.string(),
  snippet: z.string(),
})

/** `done` and `total` count bytes of transcripts. */
export const indexProgress = z.object({ complete: z.boolean(), done: z.number(), total: z.number() })
export type IndexProgress = z.infer<typeof indexProgress>

const changes = true

export const historyCommands = {
  list_projects: command('Lists projects, newest first.', {}, { answer: 'projects' }),
  link_project: command('Adds a folder as a project.', { cwd: filePath }, { answer: 'project', changes }),
  list_sessions: command(
    'Lists sessions, newest first.',
    { cwd: filePath.optional(), limit: z.int().min(1).optional() },
    { answer: 'sessions_list' },
  ),
  get_session: command('Describes one session.', { sessionId }, { answer: 'session' }),
  rename_session: command('Sets the title.', { sessionId, title: z.string().trim().min(1).max(500) }, { changes }),
  delete_session: command(
    'Removes the transcript. Refused while it is live in a terminal.',
    { sessionId },
    { changes },
  ),
  get_messages: command(
    "Reads a page of messages, past compactions too: the last page, the one `before` or `after` a page's edge, or the one `around` a message id.",
    {
      sessionId,
      before: z.string().optional(),
      after: z.string().optional(),
      around: z.string().optional(),
      limit: z.int().min(1).max(500).optional(),
    },
    { answer: 'messages' },
  ),
  get_block: command(
    'Reads one block of a message whole, where it was `truncated`.',
    { sessionId, messageId: z.string(), index: z.int().min(0) },
    { answer: 'block' },
  ),
  follow_session: command("Streams a session's new messages as `session_message`, read-only.", { sessionId }),
  unfollow_session: command('Undoes one `follow_session`.', { sessionId }),
  search: command(
    'Searches prompts, replies and tool calls in every project.',
    { query: z.string().trim().min(1).max(500), limit: z.int().min(1).max(200).optional() },
    { answer: 'search_results' },
  ),
}

export const historyEvents = {
  projects: event('Newest first.', { projects: z.array(project) }),
  project: event('One project.', { project }),
  sessions_list: event('Newest first.', { sessions: z.array(sessionSummary) }),
  session: event('One session.', { session: sessionSummary }),
  messages: event('Oldest first. `before` and `after` are present where more lies that way.', {
    sessionId: z.string(),
    messages: z.array(message),
    before: z.string().optional(),
    after: z.string().optional(),
  }),
  block: event('A block, whole.', { block }),
  session_message: event('A new message in a followed session.', { sessionId: z.string(), message }),
  search_results: event('Hits may be missing until `index.complete`.', {
    hits: z.array(searchHit),
    index: indexProgress,
  }),
  index_progress: event('How far the search index is.', indexProgress.shape),
}
