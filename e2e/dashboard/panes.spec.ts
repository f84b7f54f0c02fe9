import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeProject } from '../demo/projects'
import { atBothSizes, expect, faultyLink, PNG, test, tool } from './fixtures'

/** A tenth of a second of silence. */
function wav() {
  const header = Buffer.from(
    'RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x20\x03\0\0',
    'latin1',
  )
  header.writeUInt32LE(836, 4)
  return Buffer.concat([header, Buffer.alloc(800, 128)])
}

atBothSizes(() => {
  test('the terminal mirrors the pane, takes keys and the mouse, and never resizes it', async ({
    app,
    page,
    isMobile,
  }) => {
    const link = await faultyLink(page)
    const { windowId, cwd } = await app.openChat()
    await app.showPane('Terminal')
    const terminal = page.getByRole('region', { name: 'Terminal' })
    await expect(terminal).toContainText('120×40')
    await terminal.locator('.terminal-frame').click({ position: { x: 60, y: 200 } })
    await page.keyboard.type('typed in the mirror')
    await page.keyboard.insertText(' 日本語')
    await expect(terminal).toContainText('typed in the mirror 日本語')
    if (isMobile) await app.button('Enter').tap()
    else await page.keyboard.press('Enter')
    await expect(terminal).toContainText('echo: typed in the mirror 日本語')
    await app.audit('terminal')

    // The pane asks what its terminal is, where its cursor is and what its background is. tmux alone may answer.
    const tty = (await app.rig.tmux('list-panes', '-a', '-F', '#{pane_current_path} #{pane_tty}'))
      .split('\n')
      .find((pane) => pane.startsWith(`${cwd} `))
      .split(' ')[1]
    writeFileSync(tty, '\x1b[c\x1b[6n\x1b]11;?\x07\x1b7\x1b[20;1Hasked\x1b8')
    await expect(terminal).toContainText('asked')
    const typed = link.sent.flatMap(({ type, data }) => (type === 'terminal_input' ? data : []))
    expect(typed.join('')).toContain('\x1b[<0;')
    expect(typed.filter((data) => /^\W(\[\?[\d;]+c|\[[\d;]+R|\]11;)/.test(data))).toEqual([])
    if (isMobile) {
      await expect(terminal.locator('.xterm-rows')).toHaveCSS('font-size', '12.5px')
      await app.button('Shift+Tab').tap()
    } else {
      await page.keyboard.press('Shift+Tab')
      await page.keyboard.press('F6')
      await expect(page.getByRole('link', { name: 'Terminal' })).toBeFocused()
      await app.button('Expand').click()
      await expect(app.box).toBeHidden()
      await app.audit('terminal-wide')
    }
    await expect(terminal).toContainText('accept edits on')
    expect(await app.call('request_screenshot', { windowId })).toMatchObject({ cols: 120, rows: 40 })
  })

  test('browses files and the working tree’s changes', async ({ app, page }) => {
    const files = { 'src/main.py': 'answer = 41\n', 'logo.png': PNG, 'beep.wav': wav(), 'page.html': '<h1>Raw</h1>' }
    const cwd = writeProject(app.rig, app.unique('repo'), files)
    const { windowId } = await app.openChat({ cwd, permissionMode: 'acceptEdits' })
    await app.showPane('Files')
    const pane = page.locator('.side-pane')
    const open = async (name) => {
      if (await pane.getByRole('link', { name: 'Close file' }).isVisible())
        await pane.getByRole('link', { name: 'Close file' }).click()
      await pane.getByRole('link', { name }).click()
    }
    await app.button('src').click()
    await app.audit('tree')
    await open('main.py')
    await page.reload()
    await expect(pane.locator('.token', { hasText: '41' })).toBeVisible()
    await app.audit('file')
    await open('logo.png')
    await expect(pane.getByRole('img', { name: 'logo.png' })).toHaveJSProperty('naturalWidth', 2)
    await open('beep.wav')
    await expect(pane.locator('audio')).toHaveJSProperty('duration', 0.1)
    await open('page.html')
    await expect(pane).toContainText('<h1>Raw</h1>')

    await app.showPane('Changes')
    await expect(pane).toContainText('No changes')
    writeFileSync(join(cwd, 'src/main.py'), 'answer = 42\n')
    await app.call('send_message', {
      windowId,
      text: tool('Write', { file_path: join(cwd, 'new.txt'), content: 'new' }),
    })
    await expect(pane.getByRole('link')).toHaveCount(2)
    await open(/main.py/)
    await expect(pane.getByRole('deletion')).toHaveText('answer = 41')
    await expect(pane.getByRole('insertion')).toHaveText('answer = 42')
    await app.audit('changes')
  })

  test('the shell runs in the project, takes a flood, and outlasts a look elsewhere', async ({ app, page }) => {
    const { cwd } = await app.openChat()
    await app.showPane('Shell')
    const shell = page.getByRole('region', { name: 'Shell' })
    const run = async (command) => {
      await shell.locator('.xterm').click()
      await page.keyboard.type(`${command}\n`)
    }
    await run('kept=yes; seq 100000; pwd')
    await expect(shell).toContainText(`100000${cwd}`)
    await app.goTo('/history')
    await page.goBack()
    await run('echo "still $kept"')
    await expect(shell).toContainText('still yes')
    await app.audit('shell')
    await run('exit')
    await app.button('Start a new shell').click()
    await run('echo "[$kept]"')
    await expect(shell).toContainText('[]')
  })
})
