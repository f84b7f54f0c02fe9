import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { PLAN_FILE } from '../demo/stories'
import { atBothSizes, expect, PNG, say, test, tool } from './fixtures'

const touch = (name) => tool('Bash', { command: `touch ${name}`, description: 'Make a file' })

atBothSizes(() => {
  test('starts a window, streams a reply, stops it, and changes mode and model', async ({ app, page }) => {
    const name = app.unique('fresh')
    app.rig.folder(name)
    await app.goTo('/')
    await page.getByRole('link', { name: 'Start Claude in a folder' }).click()
    await page.getByRole('textbox', { name: 'Folder' }).fill('~/code/')
    await app.button(name).click()
    await page.getByLabel('Name').fill('First')
    await page.getByLabel('Model').selectOption('Sonnet')
    await page.getByLabel('Permission mode').selectOption('Accept edits')
    await app.audit('new-window')
    await app.button('Start Claude').click()
    await expect(page.getByRole('heading', { name: 'First' })).toBeVisible()
    await expect(page.getByRole('button', { name: /^Model: Sonnet/ })).toBeVisible()
    await app.audit('empty-chat')

    await app.send('do:slow 2000 40')
    await expect(app.log.getByText('Accepted')).toBeVisible()
    await expect(app.log).toContainText('line 45')
    await expect(app.log.getByText('Thinking…')).toBeInViewport()
    await app.button('Stop').click()
    await expect(app.log.getByText('Interrupted')).toBeInViewport()
    await expect(app.log.getByText('line 45')).toHaveCount(1)

    await app.button('Permission mode: Accept edits').click()
    await app.audit('mode-menu')
    await page.getByRole('menuitemradio', { name: /^Plan/ }).click()
    await expect(app.button('Permission mode: Plan')).toBeVisible()

    await app.button('Actions for First').click()
    await page.getByRole('menuitem', { name: 'Close window' }).click()
    await app.button('Close window').click()
    await expect(page.getByText('No windows yet')).toBeVisible()
  })

  test('shows what a permission is for, and allows, denies and queues around it', async ({ app, page }) => {
    const { cwd } = await app.openChat()
    await app.send(touch('allowed.txt'))
    const card = page.getByRole('region', { name: 'Allow Bash?' })
    await expect(card).toContainText('touch allowed.txt')
    await app.send('never mind')
    await expect(app.log.getByText('Queued')).toBeVisible()
    await app.audit('permission')
    await app.button('Cancel').click()
    await expect(app.log).toContainText('Not sent')
    await app.audit('failed')
    expect(existsSync(join(cwd, 'allowed.txt'))).toBe(false)
    await app.button('Allow').click()
    await expect(app.log).toContainText('tool said')
    expect(existsSync(join(cwd, 'allowed.txt'))).toBe(true)
    await app.button('Retry').click()
    await expect(app.log).toContainText('echo: never mind')

    await app.send(
      tool('Write', { file_path: join(cwd, 'denied.py'), content: 'print("safe%")\n' }).replace('%', '\\u202e'),
    )
    await expect(page.getByRole('insertion')).toHaveText('print("safe‹U+202E›")')
    await app.audit('edit-permission')
    await page.getByRole('textbox', { name: /^Deny/ }).fill('use TypeScript')
    await expect(app.button('Allow')).toBeDisabled()
    await app.button('Deny').click()
    await expect(app.log).toContainText(/tool said:.*use TypeScript/)
    expect(existsSync(join(cwd, 'denied.py'))).toBe(false)
  })

  test('a double click answers one prompt, not the next one too', async ({ app, page }) => {
    const { cwd } = await app.openChat()
    const calls = ['one', 'two'].map((name) => ['Bash', { command: `touch ${name}` }])
    await app.send(`do:tools ${JSON.stringify(calls)}`)
    await expect(app.button('Allow')).toBeEnabled()
    // The second click is made by the page, the moment that the next card is there.
    await page.evaluate(() => {
      const allow = () => document.querySelector('.prompt [data-variant="primary"]')
      const first = allow()
      const watcher = new MutationObserver(() => {
        if (!allow() || allow() === first) return
        watcher.disconnect()
        allow().click()
      })
      watcher.observe(document.body, { childList: true, subtree: true })
      first.click()
    })
    await expect(page.getByRole('region', { name: 'Allow Bash?' })).toContainText('touch two')
    await app.button('Deny').click()
    await expect(app.log).toContainText('tool said')
    expect(['one', 'two'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false])
  })

  test('answers questions and approves a plan', async ({ app, page }) => {
    await app.openChat({ permissionMode: 'plan' })
    const options = (...labels) => labels.map((label) => ({ label, description: `About ${label}` }))
    const questions = [
      { question: 'Which store?', header: 'Store', multiSelect: false, options: options('SQLite', 'Postgres') },
      { question: 'Which checks?', header: 'Checks', multiSelect: true, options: options('Lint', 'Types') },
    ]
    await app.send(tool('AskUserQuestion', { questions }))
    await page.getByRole('radio', { name: /Postgres/ }).check()
    await expect(app.button('Send answer')).toBeDisabled()
    await page.getByRole('checkbox', { name: /Types/ }).check()
    await page.getByRole('checkbox', { name: /Lint/ }).check()
    await page.getByLabel('Your own answer to: Which checks?').fill('Fuzzing')
    await app.audit('question')
    await app.button('Send answer').click()
    await expect(app.log).toContainText(/tool said:.*Postgres.*Lint, Types, Fuzzing/)

    // Claude shows the plan from a file, which it has named to the model.
    const planFile = PLAN_FILE.exec(JSON.stringify(app.rig.requests.findLast(({ tools }) => tools?.length)))[0]
    mkdirSync(dirname(planFile), { recursive: true })
    writeFileSync(planFile, '## Steps\n\n1. Add the table\n2. Fill it')
    await app.send(tool('ExitPlanMode', {}))
    await expect(page.getByRole('region', { name: 'Approve this plan?' }).getByRole('listitem')).toHaveText([
      'Add the table',
      'Fill it',
    ])
    await app.audit('plan')
    await app.button('Approve, accept edits').click()
    await expect(app.button('Permission mode: Accept edits')).toBeVisible()
  })

  test('the composer breaks lines, respects an IME, completes files, attaches, and keeps its draft', async ({
    app,
    page,
  }) => {
    const cwd = app.rig.folder(app.unique('draft'))
    writeFileSync(join(cwd, 'notes.md'), '# Notes\nsecond line\n')
    await app.openChat({ cwd })
    await app.box.pressSequentially('read @not')
    await expect(page.getByRole('option', { name: /notes.md/ })).toBeVisible()
    await app.box.press('Enter')
    await app.box.press('Shift+Enter')
    const ime = await page.context().newCDPSession(page)
    await ime.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 })
    await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
    await ime.send('Input.insertText', { text: '日本' })

    await page.evaluate(
      (bytes) => {
        const carrying = (file) => {
          const transfer = new DataTransfer()
          transfer.items.add(file)
          return transfer
        }
        const clipboardData = carrying(new File([new Uint8Array(bytes)], 'shot.png', { type: 'image/png' }))
        document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
        const dataTransfer = carrying(new File(['a log'], 'build.log'))
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
      },
      [...PNG],
    )
    await expect(page.getByRole('button', { name: /^Remove / })).toHaveCount(2)
    await page.reload()
    await expect(app.box).toHaveValue('read @notes.md \n日本')
    await app.audit('draft')
    await app.button('Send').click()
    await expect(app.button('Open the image')).toBeVisible()
    await expect(app.log).toContainText(/echo:.*日本/s)
    await expect(app.button('build.log')).toBeVisible()
    await expect(app.log.locator('.bubble')).not.toContainText('attachments')
    await app.audit('attachments')
    const attached = /\/[^\s"]*build\.log/.exec(app.rig.prompts().at(-1))[0]
    expect(readFileSync(attached, 'utf8')).toBe('a log')

    const mentioned = join(dirname(attached), 'mentioned.png')
    writeFileSync(mentioned, PNG)
    await app.send(`again @"${mentioned}"`)
    await expect(app.log.locator('.from-user', { hasText: 'again' }).locator('img')).toHaveJSProperty('naturalWidth', 2)

    await app.send(say('See `notes.md:2`.'))
    await app.button('notes.md:2').click()
    await expect(page.getByRole('dialog').locator('[data-marked]')).toHaveText('second line')
    await app.audit('file-dialog')
  })

  test('runs slash and shell commands, with pickers for the model and a session', async ({ app, page }) => {
    const cwd = app.rig.folder(app.unique('commands'))
    writeFileSync(join(app.rig.folder(`${cwd.split('/').at(-1)}/.claude/commands`), 'greet.md'), 'Say a greeting')
    await app.openChat({ cwd })
    await app.box.fill('/')
    await expect(page.getByRole('option', { name: /greet/ })).toBeAttached()
    await app.audit('commands')
    await app.box.pressSequentially('gre')
    await app.box.press('Tab')
    await app.box.press('Enter')
    await expect(app.log).toContainText(/echo:.*Say a greeting/s)
    await app.send('!echo from-the-$((6*7))')
    await expect(app.log).toContainText('from-the-42')

    await app.send('/clear')
    await expect(page.getByText('from-the-42')).toHaveCount(0)
    await app.send('/model')
    await page.getByRole('option', { name: /Haiku/ }).click()
    await expect(page.getByRole('button', { name: /^Model: Haiku/ })).toBeVisible()
    await page.getByRole('button', { name: /^Model/ }).click()
    await page.getByRole('menuitemradio', { name: /Default/ }).click()
    await expect(page.getByRole('button', { name: /^Model: Opus/ })).toBeVisible()
    await app.send('/cost')
    await expect(page.getByRole('dialog')).toContainText(/cost/i)
    await app.audit('report')
    await app.button('Close').click()

    await app.send('/resume')
    await page.getByRole('option', { name: /greet|echo/ }).click()
    await expect(app.log).toContainText('from-the-42')
    await app.send('/compact')
    await expect(app.button('Conversation compacted')).toBeVisible()
    await app.send('/plan')
    await expect(app.button('Permission mode: Plan')).toBeVisible()
  })
})
