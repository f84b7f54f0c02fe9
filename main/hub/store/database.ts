import { join } from 'node:path'
import { type Compilable, Kysely, Migrator, type RawBuilder, type SqliteDatabase, SqliteDialect, sql } from 'kysely'
import type Sqlite from 'libsql'
import { messageOf, ProxyError } from '../../protocol'
import { lock, openPrivately } from './lock'
import { migrations, type Tables } from './schema'

/**
 * Kysely builds the queries and they run synchronously, so a frame is stored and passed on in one step:
 * nothing can come between a replay's last row and the first live message.
 */
export class Database {
  readonly query: Kysely<Tables>
  private readonly statements = new Map<string, Sqlite.Statement>()

  static async open(folder: string): Promise<Database> {
    const unlock = lock(folder)
    if (!unlock) throw new ProxyError('session_busy', `Another hub uses ${folder}. Stop it, or set CLAUDE_PROXY_HOME.`)
    const path = join(folder, 'hub.db')
    const database = new Database(unlock, openPrivately(path))
    try {
      await database.migrate()
      return database
    } catch (error) {
      database.close()
      throw new ProxyError('internal', `${path} cannot be opened: ${messageOf(error)}`)
    }
  }

  private constructor(
    private readonly unlock: () => void,
    private readonly file: Sqlite.Database,
  ) {
    this.query = new Kysely({ dialect: new SqliteDialect({ database: file as unknown as SqliteDatabase }) })
  }

  all<Row>(query: Compilable<Row>): Row[] {
    const { sql, parameters } = query.compile()
    return this.prepare(sql).all(parameters) as Row[]
  }

  first<Row>(query: Compilable<Row>): Row | undefined {
    return this.all(query)[0]
  }

  run(query: Compilable): Sqlite.RunResult {
    const { sql, parameters } = query.compile()
    return this.prepare(sql).run(parameters)
  }

  /** A query that is built once, since building takes longer than running. All its values must be `slot`s. */
  template<Values>(
    build: (slot: <Name extends keyof Values & string>(name: Name) => RawBuilder<Values[Name]>) => Compilable,
  ): (values: Values) => Sqlite.RunResult {
    const statement = this.prepare(build((name) => sql.raw(`@${name}`)).compile().sql)
    return (values) => statement.run(values)
  }

  transaction(work: () => void): void {
    this.file.transaction(work).immediate()
  }

  /** A commit survives a killed process at once, and a power cut after this. For what no device can send again. */
  flush(): void {
    this.file.exec('pragma wal_checkpoint(passive)')
  }

  /** A value that is made at first use and then kept. */
  setting<T>(name: string, make: () => T): T {
    const row = this.first(this.query.selectFrom('settings').select('value').where('name', '=', name))
    if (row) return JSON.parse(row.value)
    const value = make()
    this.saveSetting(name, value)
    return value
  }

  saveSetting(name: string, value: unknown): void {
    this.run(this.query.replaceInto('settings').values({ name, value: JSON.stringify(value) }))
    this.flush()
  }

  close(): void {
    this.file.close()
    this.unlock()
  }

  private prepare(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.file.prepare(sql)
    this.statements.set(sql, statement)
    return statement
  }

  private async migrate(): Promise<void> {
    this.file.exec(`pragma busy_timeout = 2000; pragma journal_mode = wal; pragma synchronous = normal;
      pragma foreign_keys = on; pragma secure_delete = on; begin immediate`)
    const migrator = new Migrator({ db: this.query, provider: { getMigrations: async () => migrations } })
    const { error } = await migrator.migrateToLatest()
    this.file.exec(error ? 'rollback' : 'commit')
    if (!error) return
    const isNewer = messageOf(error).includes('previously executed migration')
    throw isNewer ? new Error('a newer Claude Proxy wrote it. Upgrade to open it.') : error
  }
}
