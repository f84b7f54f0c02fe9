import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { Transcript } from '../../e2e/history/transcript'
import { textOf } from '../claude/records'
import { History } from '.'

// Search needs the built worker; e2e/history covers it.
vi.mock('./search', () => ({
  SearchIndex: class {
    close() {}
  },
}))

let home
let history

const open = () => new History({ stateDir: home, claudeConfigDir: home, log: console, emit: () => {} })
const restart = async () => {
  await history.close()
  history = open()
}
const texts = async (id, request = {}) => (await history.page(id, request)).messages.map(({ blocks }) => textOf(blocks))
const failsWith = (promise, code) => expect(promise).rejects.toMatchObject({ code })

function folder(name) {
  fs.mkdirSync(join(home, name))
  return join(home, name)
}

async function sdkSessions() {
  const { listSessions } = await import('@anthropic-ai/claude-agent-sdk')
  return (await listSessions()).map(({ sessionId, summary, cwd, lastModified, createdAt, gitBranch }) => ({
    ...{ id: sessionId, title: summary },
    ...{ cwd, lastModified, createdAt, gitBranch },
  }))
}

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'history-')))
  vi.stubEnv('HOME', home).stubEnv('CLAUDE_CONFIG_DIR', home)
  history = open()
})

afterEach(async () => {
  await history.close()
  fs.rmSync(home, { recursive: true })
})

describe('sessions', () => {
  test('are listed and titled as the SDK does it', async () => {
    const session = () => new Transcript(home)
    const filler = 'x'.repeat(70_000)
    session().turn('two\nlines')
    session().turn(`${'long '.repeat(39)}word😀 and more`)
    session().turn('<bash-input>ls -l</bash-input>')
    session().turn('<command-name>/init</command-name>')
    session().turn('<command-name>/model</command-name>').turn('the prose wins')
    session().turn('see\n\n<pasted_content id="ab12">\nthis\n</pasted_content id="ab12">')
    session().turn([{ type: 'image', source: {} }], 'a cat')
    session().turn('first').bookkeeping({ type: 'last-prompt', lastPrompt: 'последний' })
    session().turn('first').bookkeeping({ type: 'summary', summary: 'an old summary' })
    session().turn('first').bookkeeping({ type: 'ai-title', aiTitle: 'by the model' }).turn('more', filler)
    session().turn('"customTitle":"not this"').bookkeeping({ type: 'custom-title', customTitle: '标题 "x"' })
    session().turn('first').prompt('moved on', { gitBranch: 'ветка' })
    session().turn('first').bookkeeping({ type: 'relocated', relocatedCwd: '/code/moved' })
    session().prompt('a subagent', { isSidechain: true })
    session().prompt('nothing said', { isMeta: true })
    session().bookkeeping({ type: 'mode' })
    session().raw('')
    const continuedInSessionId = session().turn('the successor').id
    session().turn('replaced').bookkeeping({ type: 'continued-in', continuedInSessionId })

    const sessions = await history.listSessions()
    expect(sessions).toHaveLength(14)
    expect(sessions).toEqual(await sdkSessions())
    await restart()
    expect(await history.listSessions()).toEqual(sessions)
  })

  test('keep their folder and title when the first prompt is huge', async () => {
    const { id } = new Transcript(home).turn(
      [
        { type: 'text', text: 'what is it' },
        { type: 'image', source: { data: 'A'.repeat(3e6) } },
      ],
      'a cat',
    )
    expect(await history.listSessions({ cwd: '/code/app/' })).toMatchObject([{ id, title: 'what is it' }])
  })

  test('follow files that appear, grow and vanish, with or without a good cache', async () => {
    const titles = async () => (await history.listSessions()).map(({ title }) => title)
    expect(await titles()).toEqual([])
    const transcript = new Transcript(home).turn('one')
    expect(await titles()).toEqual(['one'])
    transcript.bookkeeping({ type: 'last-prompt', lastPrompt: 'two' })
    await expect.poll(titles).toEqual(['two'])

    await history.close()
    transcript.bookkeeping({ type: 'last-prompt', lastPrompt: 'three' })
    history = open()
    expect(await titles()).toEqual(['three'])
    await history.close()
    fs.writeFileSync(join(home, 'cache/sessions.json'), '{"version":1,"transcr')
    history = open()
    expect(await titles()).toEqual(['three'])

    fs.rmSync(dirname(transcript.path), { recursive: true })
    expect(await titles()).toEqual([])
    expect(await history.findSession(transcript.id)).toBeUndefined()
  })

  test('keep a new title, also behind a half-written line and a long reply', async () => {
    const transcript = new Transcript(home).turn('first', 'x'.repeat(70_000)).raw('{"type":"us')
    await history.rename(transcript.id, ' new\nname ')
    expect(await sdkSessions()).toMatchObject([{ title: 'new name' }])
    transcript.turn('more', 'x'.repeat(70_000))
    expect(await sdkSessions()).toMatchObject([{ title: 'new name' }])
    expect(await history.getSession(transcript.id.toUpperCase())).toMatchObject({ title: 'new name' })
    await failsWith(history.rename(transcript.id, ' \n'), 'bad_request')
  })

  test('are deleted with their own folder and nothing else', async () => {
    const [gone, kept] = [new Transcript(home).turn('gone'), new Transcript(home).turn('kept')]
    await history.rename(gone.id, 'gone')
    await history.delete(gone.id)
    expect(fs.readdirSync(dirname(gone.path))).toEqual([`${kept.id}.jsonl`])
    await failsWith(history.delete(gone.id), 'not_found')
    await failsWith(history.delete(`../-code-app/${kept.id}`), 'not_found')
  })
})

describe('projects', () => {
  test('that encode alike stay apart, and an id never passes to the other', async () => {
    const first = new Transcript(home, '/code/один').turn('first')
    const second = new Transcript(home, '/code/двое').turn('second')
    const ids = Object.fromEntries((await history.listProjects()).map(({ cwd, id }) => [cwd, id]))
    expect(ids).toEqual({ '/code/один': '-code-----', '/code/двое': expect.stringMatching(/^-code------\w{8}$/) })
    expect(await history.listSessions({ cwd: '/code/двое' })).toMatchObject([{ id: second.id }])

    await history.delete(first.id)
    await restart()
    expect(await history.listProjects()).toMatchObject([{ id: ids['/code/двое'], sessionCount: 1 }])
    await failsWith(history.getProject('-code-----'), 'not_found')
  })

  test('are linked once, however the path is typed, and for good', async () => {
    const [cwd, twin] = [folder('my app'), folder('my-app')]
    const project = await history.linkProject(` "${cwd}/" `)
    expect(project).toMatchObject({ cwd, sessionCount: 0, id: cwd.replace(/[^a-z0-9]/gi, '-') })
    expect(await history.linkProject(cwd)).toEqual(project)
    expect((await history.linkProject(twin)).id).not.toBe(project.id)
    await restart()
    expect(await history.getProject(project.id)).toEqual(project)
    new Transcript(home, cwd).turn('hello')
    expect(await history.getProject(project.id)).toMatchObject({ cwd, sessionCount: 1 })
    expect(await history.listProjects()).toHaveLength(2)
    await failsWith(history.linkProject('~/absent'), 'missing_folder')
    await failsWith(history.linkProject(' '), 'bad_request')
  })
})

describe('messages', () => {
  test('survive a BOM, CRLF, junk, a lost line and a half-written one', async () => {
    const transcript = new Transcript(home)
    const line = (content) => transcript.line('user', { message: { content } })
    transcript.raw(`\uFEFF${line('one').trim()}\r\n\nnull\n[1]\n\0\0\0\n`).raw(`${line('lost').slice(0, 80)}\n`)
    transcript.raw(line('two')).add('user', { message: null })
    const last = line('three')
    transcript.raw(last.slice(0, 50))
    expect(await texts(transcript.id)).toEqual(['one', 'two'])
    transcript.raw(last.slice(50, -1))
    expect(await texts(transcript.id)).toEqual(['one', 'two', 'three'])
    transcript.raw('\n').prompt('four')
    expect(await texts(transcript.id)).toEqual(['one', 'two', 'three', 'four'])
  })

  test('cut a 12 MB block, which can then be read whole', async () => {
    const transcript = new Transcript(home).turn('before')
    const huge = 'я'.repeat(6e6)
    const id = transcript.reply(huge)
    const { messages } = await history.page(transcript.id, {})
    expect(messages.map(({ blocks }) => blocks[0].truncated)).toEqual([undefined, undefined, true])
    expect((await history.block(transcript.id, id, 0)).text === huge).toBe(true)
    await failsWith(history.block(transcript.id, id, 1), 'not_found')
    await failsWith(history.block(transcript.id, 'unknown', 0), 'not_found')
  })

  test('are read anew after the CLI has rewritten the file', async () => {
    const transcript = new Transcript(home).turn('one')
    const [size, leaf] = [fs.statSync(transcript.path).size, transcript.leaf]
    transcript.turn('withdrawn')
    await texts(transcript.id)
    fs.truncateSync(transcript.path, size)
    Object.assign(transcript, { leaf }).turn('a longer one in its place', 'yes')
    expect(await texts(transcript.id)).toEqual(['one', 'echo: one', 'a longer one in its place', 'yes'])
  })

  test('leave out a rewound turn, unless it is asked for', async () => {
    const transcript = new Transcript(home).turn('one', '1')
    const { leaf } = transcript
    const around = transcript.prompt('rewound')
    Object.assign(transcript, { leaf }).turn('two', '2')
    expect(await texts(transcript.id)).toEqual(['one', '1', 'two', '2'])
    expect(await texts(transcript.id, { around })).toEqual(['one', '1', 'rewound', 'two', '2'])
    await failsWith(history.page(transcript.id, { around: 'unknown' }), 'not_found')
    await failsWith(history.page(transcript.id, { around, before: around }), 'bad_request')
  })

  test('fill a page only as far as it fits a frame', async () => {
    const transcript = new Transcript(home).turn('start')
    const ids = Array.from({ length: 100 }, () => transcript.reply('x'.repeat(300_000)))
    const page = await history.page(transcript.id, { limit: 500 })
    expect(page.messages.map(({ id }) => id)).toEqual(ids.slice(-64))
    expect(page.before).toBe(ids.at(-64))
  })

  test('come from the end of a file without its start being read', async () => {
    const transcript = new Transcript(home)
    for (let turn = 0; turn < 300; turn++) transcript.turn(`turn ${turn}`, 'x'.repeat(20_000))
    await history.findSession(transcript.id)
    const parse = vi.spyOn(JSON, 'parse')
    expect((await texts(transcript.id, { limit: 2 }))[0]).toBe('turn 299')
    expect(parse.mock.calls.length).toBeLessThan(60)
    parse.mockRestore()
  })
})
