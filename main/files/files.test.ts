import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import * as files from '.'

let home
let root
let env

const failsWith = (promise, code) => expect(promise).rejects.toMatchObject({ code })
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
    cwd: root,
    env,
    stdio: 'pipe',
  })

function write(contents, base = root) {
  for (const [path, content] of Object.entries(contents)) {
    fs.mkdirSync(dirname(join(base, path)), { recursive: true })
    fs.writeFileSync(join(base, path), content)
  }
}

function commit(contents) {
  write(contents)
  git('init', '-b', 'main')
  git('add', '.')
  git('commit', '-m', 'first')
}

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'files-')))
  root = join(home, 'app')
  env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' }
  write({ 'app/src/main.ts': 'const café = 1', 'app-private/key': 'outside' }, home)
})

afterEach(() => fs.rmSync(home, { recursive: true }))

describe('reading', () => {
  test('the tree has folders first, and no dot-names, node_modules, dist or links that lead out', async () => {
    write({ 'b.md': 'bb', 'a.md': 'a', '.env': '', 'node_modules/x': '', 'dist/x': '' })
    for (const [name, target] of Object.entries({ out: '../app-private', loop: '.', broken: 'absent' })) {
      fs.symlinkSync(target, join(root, name))
    }
    const main = { name: 'main.ts', path: '/src/main.ts', type: 'file', size: 15 }
    expect(await files.readTree(root)).toEqual([
      { name: 'loop', path: '/loop', type: 'dir', children: [] },
      { name: 'src', path: '/src', type: 'dir', children: [main] },
      { name: 'a.md', path: '/a.md', type: 'file', size: 1 },
      { name: 'b.md', path: '/b.md', type: 'file', size: 2 },
    ])
    expect(await files.readTree(root, 'src/')).toEqual([main])
    await failsWith(files.readTree(root, '/out'), 'forbidden')
    await failsWith(files.readTree(root, '/absent'), 'not_found')
  })

  test('the tree has nine levels, or as many as asked for', async () => {
    write({ [`${'a/'.repeat(12)}file`]: '' })
    const depthOf = ([first]) => (first ? 1 + depthOf(first.children) : 0)
    expect(depthOf(await files.readTree(root))).toBe(9)
    expect(depthOf(await files.readTree(root, '/', 2))).toBe(2)
  })

  test('a file is read only inside the project, by its real path', async () => {
    fs.symlinkSync('../app-private', join(root, 'out'))
    fs.symlinkSync('src/main.ts', join(root, '..alias'))
    fs.symlinkSync(root, join(home, 'link'))
    expect(await files.readTextFile(join(home, 'link'), '..alias')).toEqual({
      path: '..alias',
      content: 'const café = 1',
      size: 15,
    })
    for (const read of [files.readTextFile, files.readRawFile, files.readNamedFile, files.readProjectFile]) {
      for (const path of ['../app-private/key', '../absent', 'out/key']) await failsWith(read(root, path), 'forbidden')
      await failsWith(read(root, 'src/main.ts/x'), 'not_found')
      await failsWith(read(root, 'src'), 'bad_request')
      await failsWith(read(root, 'a\0b'), 'bad_request')
    }
  })

  test('an absolute path works inside the project and the other roots', async () => {
    const key = join(home, 'app-private/key')
    expect(await files.readProjectFile(root, join(root, 'src/main.ts'))).toMatchObject({ mediaType: 'text/plain' })
    await failsWith(files.readNamedFile(root, key), 'forbidden')
    await failsWith(files.readProjectFile(root, key), 'not_found')
    expect(`${(await files.readNamedFile(root, key, [dirname(key)])).data}`).toBe('outside')
  })

  test('sizes are limited, types follow the extension, and a pipe is refused', async () => {
    write({ 'full.txt': Buffer.alloc(2 ** 20), 'over.PNG': Buffer.alloc(2 ** 20 + 1), 'a.mp3': '', huge: '' })
    fs.truncateSync(join(root, 'huge'), 20 * 2 ** 20 + 1)
    execFileSync('mkfifo', [join(root, 'pipe')])
    expect((await files.readTextFile(root, '/full.txt')).size).toBe(2 ** 20)
    await failsWith(files.readTextFile(root, '/over.PNG'), 'too_large')
    expect((await files.readRawFile(root, '/over.PNG')).mediaType).toBe('image/png')
    expect((await files.readRawFile(root, '/a.mp3')).mediaType).toBe('audio/mpeg')
    await failsWith(files.readRawFile(root, '/huge'), 'too_large')
    await failsWith(files.readRawFile(root, '/pipe'), 'bad_request')
  })

  test('folders are listed with linked ones and without dot-names', async () => {
    write({ '.hidden/x': '', file: '' }, home)
    fs.symlinkSync(root, join(home, 'link'))
    const dirs = ['app', 'app-private', 'link'].map((name) => ({ name, path: join(home, name) }))
    expect(await files.listDirectories(` '${home}/' `)).toEqual({ path: home, dirs })
    await failsWith(files.listDirectories(join(home, 'file')), 'bad_request')
    await failsWith(files.listDirectories(join(home, 'absent')), 'not_found')
  })
})

describe('git', () => {
  test('lists each kind of change and gives its patch', async () => {
    commit({ 'old name': 'same\n'.repeat(9), gone: 'gone\n', '*': 'star\n' })
    git('mv', 'old name', 'новое имя')
    fs.rmSync(join(root, 'gone'))
    write({ '*': 'changed\n', 'new/--output=x': 'fresh\n', staged: 'staged\n' })
    git('add', 'staged')
    const checkout = await files.Checkout.open(root, env)
    expect(await checkout.status()).toEqual({
      branch: 'main',
      changes: [
        { path: '*', status: 'modified' },
        { path: 'gone', status: 'deleted' },
        { path: 'staged', status: 'added' },
        { path: 'новое имя', status: 'renamed' },
        { path: 'new/--output=x', status: 'untracked' },
      ],
    })
    const patch = async (path) => (await checkout.diff(path)).patch
    expect((await patch('*')).match(/^[+-]\w+/gm)).toEqual(['-star', '+changed'])
    expect(await patch('/gone')).toContain('\n-gone\n')
    expect(await patch(join(root, 'staged'))).toContain('\n+staged\n')
    expect(await patch('новое имя')).toContain('rename to новое имя')
    expect(await patch('new/--output=x')).toContain('\n+fresh\n')
    expect(await patch('src/main.ts')).toBe('')
    await failsWith(checkout.diff('../app-private/key'), 'forbidden')
  })

  test('leaves out the worktrees of other windows', async () => {
    commit({})
    git('worktree', 'add', '.claude/worktrees/fix-login')
    write({ '.claude/settings.json': '{}' })
    const checkout = await files.Checkout.open(root, env)
    expect((await checkout.status()).changes).toEqual([{ path: '.claude/settings.json', status: 'untracked' }])
    expect((await checkout.files()).join()).not.toContain('fix-login')
  })

  test('works in a subfolder, before the first commit and outside a checkout', async () => {
    expect(await files.Checkout.open(root, env)).toBeUndefined()
    git('init', '-b', 'trunk')
    write({ 'top.md': '', 'src/big': 'line\n'.repeat(300_000) })
    const checkout = await files.Checkout.open(join(root, 'src'), env)
    expect(await checkout.status()).toMatchObject({ branch: 'trunk', changes: [{ path: 'big' }, { path: 'main.ts' }] })
    expect((await checkout.diff('big')).truncated).toBe(true)
    commit({})
    write({ 'src/main.ts': 'edited' })
    expect((await checkout.diff('main.ts')).patch).toContain('+++ b/main.ts')
  })

  test("runs no program that the checkout's config names", async () => {
    commit({ '.gitattributes': '* filter=a=b diff=mine\n', file: 'one\n' })
    const marker = join(home, 'ran')
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.mine.textconv', 'filter.a=b.clean']) {
      git('config', key, `touch ${marker}; cat`)
    }
    git('config', 'filter.a=b.required', 'true')
    write({ file: 'two\n', new: 'new\n' })
    const checkout = await files.Checkout.open(root, env)
    expect((await checkout.diff('file')).patch).toContain('-one\n+two\n')
    expect((await checkout.diff('new')).patch).toContain('+new\n')
    await checkout.files()
    expect(fs.existsSync(marker)).toBe(false)
  })

  test('files are found by part of their path, without ignored ones', async () => {
    write({
      'docs/domain.md': '',
      'build/main.js': '',
      'node_modules/main.js': '',
      '.gitignore': 'build\nnode_modules',
    })
    expect(await files.findFiles(root, 'main.js', env)).toEqual(['build/main.js'])
    git('init')
    expect(await files.findFiles(root, ' MAIN ', env)).toEqual(['src/main.ts', 'docs/domain.md'])
    expect(await files.findFiles(root, 'srcmts', env)).toEqual(['src/main.ts'])
    expect(await files.findFiles(root, '', env)).toHaveLength(3)
  })
})

test("slash commands come from the user's and the project's commands and skills", async () => {
  commit({
    '.claude/commands/ship.md': '\uFEFF---\r\nargument-hint: [a] [b]\r\ndescription: "Ship: now"\r\n---\r\nBody',
    '.claude/commands/db/reset.md': '\n# Resets the database\n',
    '.claude/commands/notes.txt': '',
    '.claude/skills/review/SKILL.md': '---\ndescription: >-\n  Two\n  lines\n---\n',
    '.claude/skills/quiet/SKILL.md': '---\nuser-invocable: false\n---\n',
  })
  write({ 'config/commands/mine.md': 'My own' }, home)
  expect(await files.listSlashCommands(join(root, 'src'), join(home, 'config'))).toEqual([
    { name: 'db:reset', description: 'Resets the database' },
    { name: 'mine', description: 'My own' },
    { name: 'review', description: 'Two lines' },
    { name: 'ship', description: 'Ship: now' },
  ])
})
