import { randomBytes } from 'node:crypto'
import { Mutex } from 'async-mutex'
import { ProxyError } from '../protocol'
import { Emitter } from '../support/emitter'
import { ControlConnection, type TmuxCommand } from './connection'
import { Pane } from './pane'
import { literalFormat } from './quote'

const [COLS, ROWS] = ['120', '40']
/** The pane option that holds our id. */
const STAMP = '@claude_proxy_id'
/** A session cannot be empty, so it starts with this window, which goes once there is a real one. */
const PLACEHOLDER = 'claude-proxy-starting'
/** Holds a pane open for a moment, and ends by itself if we crash meanwhile. */
const WAIT = ['sleep', '60']
const CHANGES = /^%(window-|unlinked-window-|layout-change|client-detached|client-session-changed|session|subscription)/

export const MIN_TMUX_VERSION = 3.2

/** A build from source has no number, and counts as new. */
export const isSupported = (version: string): boolean =>
  !(Number.parseFloat(version.replace(/^(tmux )?(next-)?/, '')) < MIN_TMUX_VERSION)

const PANE_FIELDS = [
  'pane_id',
  'pane_pid',
  'window_id',
  'session_id',
  'window_width',
  'window_height',
  'pane_width',
  'pane_height',
  'pane_dead',
  'pane_dead_status',
  'pane_dead_signal',
  STAMP,
] as const
const CLIENT_FIELDS = ['client_pid', 'session_id', 'window_id'] as const

const formatOf = (fields: readonly string[]) => fields.map((field) => `#{${field}}`).join('|')

function parseRows<Field extends string>(fields: readonly Field[], lines: string[] = []): Record<Field, string>[] {
  return lines.map((line) => Object.fromEntries(line.split('|').map((value, n) => [fields[n], value])))
}

const lacksExitStatus = (row: Record<(typeof PANE_FIELDS)[number], string>) =>
  row.pane_dead === '1' && !row.pane_dead_status && !row.pane_dead_signal

export interface PaneState {
  pane: Pane
  /** Empty on a pane that is not ours. */
  stamp: string
  exit?: { code?: number; signal?: string }
}

export interface TmuxOptions {
  name: string
  locate(): Promise<{ tmux: string; env: Record<string, string> }>
}

/** Our session on the user's tmux server. It is connected only while the session exists. */
export class TmuxSession {
  private readonly changed = new Emitter()
  /** Panes came, went, died or changed size, or the connection ended. */
  readonly onChange = this.changed.subscribe
  private readonly panes = new Map<string, Pane>()
  private readonly connecting = new Mutex()
  private link?: { connection: ControlConnection; sessionId: string; socketPath: string }
  private readonly name: string

  constructor(private readonly options: TmuxOptions) {
    this.name = options.name.replace(/[.:]/g, '_')
    if (/[#;*?[\]'"\\$\n]/.test(this.name)) {
      throw new ProxyError('bad_request', `TMUX_SESSION is "${options.name}". Use letters, digits, spaces and dashes.`)
    }
  }

  /** The session's panes; undefined where there is no session. Also puts unattended windows back to their size. */
  async list(): Promise<PaneState[] | undefined> {
    const link = await this.connect(['-N', 'attach-session', '-E', '-t', `=${this.name}`]).catch(() => undefined)
    if (!link) return undefined
    const { connection, sessionId } = link
    const query = [
      ['list-panes', '-s', '-t', sessionId, '-F', formatOf(PANE_FIELDS)],
      ['list-clients', '-F', formatOf(CLIENT_FIELDS)],
    ]
    let replies = await connection.run(query).catch(() => undefined)
    // tmux can miss a SIGCHLD while it updates utmp. The next child to end makes it collect the exit status.
    if (parseRows(PANE_FIELDS, replies?.[0]).some(lacksExitStatus)) {
      replies = (await connection.run([['run-shell', 'true'], ...query]).catch(() => undefined))?.slice(1)
    }
    if (!replies) return undefined
    const rows = parseRows(PANE_FIELDS, replies[0])
    const people = parseRows(CLIENT_FIELDS, replies[1]).filter((client) => Number(client.client_pid) !== connection.pid)

    for (const pane of this.panes.values()) if (!rows.some((row) => row.pane_id === pane.id)) this.forget(pane)
    return rows.map((row) => {
      const pane = this.track(connection, row.pane_id, row.pane_pid)
      pane.noteSize(`${row.pane_width}x${row.pane_height}`)
      pane.isAttended = people.some((client) => client.session_id === sessionId || client.window_id === row.window_id)
      if (row[STAMP] && !pane.isAttended && (row.window_width !== COLS || row.window_height !== ROWS)) {
        connection.run(restoreSize(row.window_id)).catch(() => {})
      }
      const exit = {
        code: row.pane_dead_status ? Number(row.pane_dead_status) : undefined,
        signal: row.pane_dead_signal,
      }
      return { pane, stamp: row[STAMP], exit: row.pane_dead === '1' ? exit : undefined }
    })
  }

  /** Opens a window that runs `argv`, with no shell behind it. */
  async open(window: { stamp: string; name: string; argv: string[] }): Promise<Pane> {
    // The session may be ending with its last window just now.
    await this.link?.connection.run([['has-session', '-t', this.link.sessionId]]).catch(() => this.close())
    const size = ['-x', COLS, '-y', ROWS]
    const { connection, sessionId } = await this.connect([
      'new-session',
      '-A',
      '-E',
      '-s',
      this.name,
      ...size,
      '-n',
      PLACEHOLDER,
      ...WAIT,
    ])
    // The program starts only once the pane is known by its id, and stays when dead: the user's own hooks may split or
    // rename a new window, and a failed launch must leave its screen.
    const [[paneId = ''] = []] = await connection.run([
      ['new-window', '-d', '-t', `${sessionId}:`, '-P', '-F', '#{pane_id}', ...WAIT],
    ])
    const replies = await connection.run([
      ...this.stampCommands(paneId, window.stamp),
      ...restoreSize(paneId),
      ['rename-window', '-t', paneId, '--', literalFormat(window.name)],
      ['respawn-pane', '-k', '-t', paneId, '--', ...window.argv],
      ['display-message', '-p', '-t', paneId, '#{pane_pid}'],
    ])
    const pane = this.track(connection, paneId, String(replies.at(-1)))
    await connection.run([['kill-window', '-t', `${sessionId}:=${PLACEHOLDER}`]]).catch(() => {})
    return pane
  }

  /** Marks a pane that we did not open as ours. */
  async adopt(pane: Pane, stamp: string): Promise<void> {
    await pane.connection.run(this.stampCommands(pane.id, stamp))
  }

  /** Shows one window in a session of its own, so that two terminals can show different ones. */
  async attachCommand(pane: Pane, stamp: string): Promise<string[]> {
    const { tmux } = await this.options.locate()
    const view = `${this.viewPrefix(stamp)}${randomBytes(2).toString('hex')}`
    const commands = [
      ['new-session', '-E', '-s', view, ...WAIT],
      ['link-window', '-k', '-s', pane.id, '-t', `=${view}:^`],
      ...Object.entries({ 'destroy-unattached': 'on', 'detach-on-destroy': 'on', status: 'off' }).map((option) => [
        'set-option',
        '-t',
        `=${view}:`,
        ...option,
      ]),
    ]
    return [tmux, '-u', '-S', this.link?.socketPath ?? '', ...commands.flatMap((command) => [';', ...command]).slice(1)]
  }

  close(): void {
    this.link?.connection.close()
  }

  private viewPrefix(stamp: string): string {
    return `${this.name}-view-${stamp}-`
  }

  private stampCommands(target: string, stamp: string): TmuxCommand[] {
    // Gives a terminal back to its user even while the app is down.
    const whenDead = `kill-session -t '${this.viewPrefix(stamp)}*'`
    return [
      ['set-option', '-p', '-t', target, STAMP, stamp],
      ['set-option', '-p', '-t', target, 'remain-on-exit', 'on'],
      ['set-hook', '-p', '-t', target, 'pane-died', whenDead],
    ]
  }

  private connect(args: string[]): Promise<NonNullable<TmuxSession['link']>> {
    return this.connecting.runExclusive(async () => {
      if (this.link) return this.link
      const connection: ControlConnection = new ControlConnection(
        { ...(await this.options.locate()), args },
        {
          output: (paneId, bytes) => this.panes.get(paneId)?.receive(bytes),
          notification: (name) => CHANGES.test(name) && this.changed.emit(),
          closed: () => this.link?.connection === connection && this.disconnect(),
        },
      )
      try {
        await connection.attached
        this.link = { connection, ...(await prepare(connection)) }
        return this.link
      } catch (error) {
        connection.close()
        throw error
      }
    })
  }

  private disconnect(): void {
    this.link = undefined
    for (const pane of this.panes.values()) this.forget(pane)
    this.changed.emit()
  }

  private track(connection: ControlConnection, paneId: string, pid: string): Pane {
    const pane = this.panes.get(paneId) ?? new Pane(connection, paneId, Number(pid))
    this.panes.set(paneId, pane)
    return pane
  }

  private forget(pane: Pane): void {
    this.panes.delete(pane.id)
    pane.noteGone()
  }
}

/** resize-window pins the size; unsetting the option lets a person's terminal decide again. */
const restoreSize = (target: string): TmuxCommand[] => [
  ['resize-window', '-t', target, '-x', COLS, '-y', ROWS],
  ['set-option', '-w', '-u', '-t', target, 'window-size'],
]

async function prepare(connection: ControlConnection): Promise<{ sessionId: string; socketPath: string }> {
  const [[line = ''] = []] = await connection.run([
    ['display-message', '-p', '#{version} #{session_id} #{socket_path}'],
  ])
  const [version = '', sessionId = '', ...path] = line.split(' ')
  if (!isSupported(version)) {
    throw new ProxyError(
      'tmux_failed',
      `tmux ${version} is too old. Install ${MIN_TMUX_VERSION} or later, and restart its server.`,
    )
  }
  const options = { 'default-size': `${COLS}x${ROWS}`, 'destroy-unattached': 'off', 'detach-on-destroy': 'on' }
  await connection.run(Object.entries(options).map((option) => ['set-option', '-t', `${sessionId}:`, ...option]))
  // tmux has no notification for a pane's death. It looks at a subscription once a second.
  await connection.run([['refresh-client', '-B', 'dead::#{W:#{P:#{?pane_dead,#{pane_id},}}}']])
  return { sessionId, socketPath: path.join(' ') }
}
