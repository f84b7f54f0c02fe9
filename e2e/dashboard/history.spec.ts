import { existsSync } from 'node:fs'
import { atBothSizes, expect, PNG, test } from './fixtures'

function longSession(app, word = 'nothing') {
  const transcript = app.transcript(app.rig.folder(app.unique('long')))
  for (let turn = 1; turn <= 300; turn++) {
    if (turn === 200) transcript.compact()
    transcript.turn(`question ${turn}.`, turn === 120 ? `The cause was ${word}.` : `answer ${turn}.`)
  }
  return transcript
}

/** Scrolls by a screen at a time, as a reader does, until `target` is in view. */
const scrollUntil = (app, target, direction) =>
  expect(async () => {
    await app.log.dispatchEvent('wheel')
    await app.log.evaluate((log, direction) => log.scrollBy(0, direction * log.clientHeight), direction)
    expect(await target.count()).toBe(1)
  }).toPass({ intervals: [20] })

atBothSizes(() => {
  test('links a folder, and lists, renames and deletes its sessions', async ({ app, page }) => {
    const name = app.unique('my 100% проект ')
    const cwd = app.rig.folder(name)
    await app.goTo('/history')
    await app.button('Link a folder').click()
    const dialog = page.getByRole('dialog')
    await dialog.getByRole('textbox').fill('~/code/nowhere')
    await app.button('Link folder').click()
    await expect(dialog.getByRole('alert')).toContainText('nowhere')
    await dialog.getByRole('textbox').fill('~/code/my')
    await dialog.getByRole('button', { name }).click()
    await app.audit('link-folder')
    await app.button('Link folder').click()
    await expect(page.getByText('No sessions yet')).toBeVisible()

    const transcript = app.transcript(cwd).turn('Tidy the parser')
    app.transcript(cwd).turn('Explain why the nightly build fails on the second of every month, and what to do')
    await page.reload()
    await app.button('Actions for Tidy the parser').click()
    await page.getByRole('menuitem', { name: 'Rename' }).click()
    await expect(page.getByLabel('Title')).toBeFocused()
    await page.keyboard.type('Parser work')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('link', { name: /Parser work/ })).toBeVisible()
    await app.audit('history')

    await app.button('Actions for Parser work').click()
    await page.getByRole('menuitem', { name: 'Delete' }).click()
    await expect(app.button('Cancel')).toBeFocused()
    await app.audit('confirm')
    expect(existsSync(transcript.path)).toBe(true)
    await app.button('Delete').click()
    await expect(page.getByRole('list', { name: 'Sessions' }).getByRole('listitem')).toHaveCount(1)
    expect(existsSync(transcript.path)).toBe(false)
  })

  test('opens a long session at its end, follows it, and scrolls back past a compaction', async ({ app }) => {
    const transcript = longSession(app)
    await app.goTo(`/s/${transcript.id}`)
    await expect(app.log.getByText('answer 300.')).toBeInViewport()
    transcript.turn('one more', 'a live answer')
    await expect(app.log.getByText('a live answer')).toBeInViewport()

    await scrollUntil(app, app.button('Conversation compacted'), -1)
    await scrollUntil(app, app.log.getByText('question 150.'), -1)
    expect(await app.log.locator('.chat-row').count()).toBeLessThan(80)
    await app.button('Latest').click()
    await expect(app.log.getByText('a live answer')).toBeInViewport()
  })

  test('searches every conversation and jumps to the hit', async ({ app, page, isMobile }) => {
    const word = app.unique('quixolotl')
    longSession(app, word)
    await app.goTo('/')
    if (isMobile) await (await app.sidebar()).getByRole('button', { name: 'Search' }).click()
    else await page.keyboard.press('ControlOrMeta+k')
    await page.getByRole('combobox').fill(word)
    await expect(page.getByRole('option')).toContainText(`The cause was ${word}`)
    await app.audit('search')
    await page.keyboard.press('Enter')
    await expect(app.log.locator('[data-hit]')).toContainText(word)
    await expect(app.log.locator('[data-hit]')).toBeInViewport()
    await page.reload()
    await expect(app.log.locator('[data-hit]')).toBeInViewport()
    await scrollUntil(app, app.log.getByText('question 160.'), 1)
    await app.button('Latest').click()
    await expect(app.log.getByText('answer 300.')).toBeInViewport()

    await page.keyboard.press('ControlOrMeta+k')
    await expect(page.getByRole('option', { name: 'New window' })).toBeVisible()
    await app.audit('palette')
    await page.getByRole('combobox').fill('go to hist')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { name: 'History' })).toBeVisible()
  })

  test('draws markdown, tools, diffs and images, and runs and loads nothing in them', async ({
    app,
    page,
    product,
  }) => {
    const cwd = app.rig.folder(app.unique('rich'))
    const transcript = app.transcript(cwd)
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG.toString('base64') } }
    transcript.prompt([{ type: 'text', text: 'Look at <b>this</b>' }, image])
    transcript.reply({ type: 'thinking', thinking: 'A private thought.' })
    const [call] = transcript.calls([{ command: 'cat big.log' }])
    transcript.result(call, `${'a line of the log\n'.repeat(5000)}the last line`)
    const edit = {
      file_path: `${cwd}/a.ts`,
      old_string: 'keep()\nconst old = 1',
      new_string: 'keep()\nconst fresh = 2',
    }
    transcript.reply({ type: 'tool_use', id: 'edit', name: 'Edit', input: edit })
    transcript.reply(
      [
        '## Result',
        '- [x] **done**\n- [ ] [the docs](https://example.com/docs)',
        '```ts\nconst answer: number = 42\n```',
        `<img src="${product.url}/html.png" onerror="document.title='ran'">`,
        `![a chart](${product.url}/markdown.png) [a script](javascript:alert(1))`,
      ].join('\n\n'),
    )
    const requested = []
    page.on('request', (request) => request.url().endsWith('.png') && requested.push(request.url()))
    await app.goTo(`/s/${transcript.id}`)

    await expect(app.log.getByRole('heading', { name: 'Result' })).toBeVisible()
    await expect(app.log.locator('.token', { hasText: '42' })).toBeVisible()
    await expect(app.log.getByRole('link', { name: 'the docs' })).toHaveAttribute('target', '_blank')
    await expect(app.log).toContainText('<img src=')
    await expect(app.log.getByRole('link')).toHaveText(['the docs', 'a chart'])
    await expect(app.log).not.toContainText('A private thought.')
    await app.button('Thinking').click()
    await expect(app.log).toContainText('A private thought.')
    await app.log.getByRole('button', { name: /Edit a.ts/ }).click()
    await expect(app.log.getByRole('deletion')).toHaveText('const old = 1')
    await expect(app.log.getByRole('insertion')).toHaveText('const fresh = 2')
    await app.audit('session')

    await app.button('Open the image').click()
    await expect(page.getByRole('dialog').getByRole('img')).toHaveJSProperty('naturalWidth', 2)
    await page.keyboard.press('Escape')
    await app.log.getByRole('button', { name: /Bash cat big.log/ }).click()
    await app.log.getByRole('button', { name: 'Show all' }).click()
    await expect(async () => {
      await app.log.getByRole('group', { name: 'Code' }).evaluate((code) => code.scrollTo(0, code.scrollHeight))
      await expect(app.log).toContainText('the last line', { timeout: 200 })
    }).toPass()
    expect(requested).toEqual([])
  })

  test('shows as plain text the markdown that is nested too deep to draw', async ({ app }) => {
    const transcript = app.transcript(app.rig.folder(app.unique('deep')))
    transcript.turn('lists', `${'- '.repeat(3000)}innermost`).turn('stars', `${'*a **b '.repeat(1000)}last`)
    await app.goTo(`/s/${transcript.id}`)
    await expect(app.log.locator('.code-block').last()).toContainText('**b last')
    await scrollUntil(app, app.log.locator('.code-block', { hasText: 'innermost' }), -1)
  })

  test('resumes a finished session in a window', async ({ app, page }) => {
    const transcript = app.transcript(app.rig.folder(app.unique('resumed'))).turn('Remember the word plum')
    await app.goTo(`/s/${transcript.id}`)
    await app.button('Resume').click()
    await expect(page).toHaveURL(/#\/w\//)
    await app.send('and again')
    await expect(app.log).toContainText('echo: and again')
    await expect(app.log).toContainText('echo: Remember the word plum')
  })
})
