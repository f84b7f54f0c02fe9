import { existsSync, mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import Database from 'libsql'
import type { Span } from '../../claude/transcript-lines'

/** Raise it when the tables, or what goes into them, change. An index of another version is rebuilt. */
const VERSION = 1

// The index holds no text: a hit is read from its transcript. A message's id is its time, made unique,
// because FTS5 gives matches in the order of their ids without looking at them all.
const SCHEMA = `
  CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, state TEXT NOT NULL);
  CREATE TABLE messages (id INTEGER PRIMARY KEY, file INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL);
  CREATE INDEX messages_by_file ON messages (file);
  CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'");
  PRAGMA user_version = ${VERSION};`

/** How far a transcript has been indexed. `stamp` is set once that is all of it. */
export interface FileState {
  offset: number
  fingerprint: string
  stamp?: string
}

export interface Addition extends Span {
  time: number
  text: string
}

export type Match = Span & { id: number; path: string }

export class Store {
  private readonly db: Database.Database
  private readonly statements = new Map<string, Database.Statement>()

  /** Throws where the file is damaged or of another version. */
  constructor(path: string) {
    const isNew = !existsSync(path)
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    this.db = new Database(path)
    this.db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL')
    if (isNew) this.db.exec(`BEGIN; ${SCHEMA} COMMIT`)
    const [found] = this.all<{ user_version: number }>('PRAGMA user_version')
    if (found?.user_version !== VERSION) throw new Error(`The index has version ${found?.user_version}.`)
  }

  files(): Map<string, FileState> {
    const rows = this.all<{ path: string; state: string }>('SELECT path, state FROM files')
    return new Map(rows.map(({ path, state }) => [path, JSON.parse(state)]))
  }

  transaction(work: () => void): void {
    this.db.exec('BEGIN')
    work()
    this.db.exec('COMMIT')
  }

  add(path: string, state: FileState, additions: Addition[]): void {
    const upsert = 'INSERT INTO files (path, state) VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET state = ?2'
    this.run(upsert, path, JSON.stringify(state))
    const insert = 'INSERT OR IGNORE INTO messages SELECT ?, id, ?, ? FROM files WHERE path = ?'
    let id = 0
    for (const { time, start, end, text } of additions) {
      id = Math.max(id + 1, time)
      while (this.run(insert, id, start, end, path) === 0) id++
      this.run('INSERT INTO words (rowid, text) VALUES (CAST(? AS INTEGER), ?)', id, text)
    }
  }

  remove(path: string): void {
    const file = '(SELECT id FROM files WHERE path = ?)'
    this.run(`DELETE FROM words WHERE rowid IN (SELECT id FROM messages WHERE file = ${file})`, path)
    this.run(`DELETE FROM messages WHERE file = ${file}`, path)
    this.run('DELETE FROM files WHERE path = ?', path)
  }

  /** Newest first. */
  match(expression: string, limit: number): Match[] {
    return this.all<Match>(
      `SELECT messages.id, path, start, end
       FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT CAST(? AS INTEGER)) AS found
       JOIN messages ON messages.id = found.rowid JOIN files ON files.id = file ORDER BY messages.id DESC`,
      expression,
      limit,
    )
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql)
    this.statements.set(sql, statement)
    return statement
  }

  private run(sql: string, ...values: unknown[]): number {
    return this.prepared(sql).run(values).changes
  }

  private all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.prepared(sql).all(values) as Row[]
  }
}
