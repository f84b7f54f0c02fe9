import { expect, test } from './fixtures'

test('an open chat drops the turn that was rewound at the desk', async ({ app }) => {
  await app.openChat()
  for (const text of ['kept', 'regretted']) {
    await app.send(text)
    await expect(app.log).toContainText(`echo: ${text}`)
  }
  const screen = () => app.rig.tmux('capture-pane', '-p', '-t', 'claude-proxy:$')
  const press = async (key, pattern) => {
    await app.rig.tmux('send-keys', '-t', 'claude-proxy:$', key)
    await expect.poll(screen).toMatch(pattern)
  }
  await expect.poll(screen).toMatch(/echo: regretted.*done/s)
  await press('/rewind', /❯.\/rewind/)
  await press('Enter', /\(current\)/)
  await press('Up', /❯ regretted\n.*\n\n +\(current\)/)
  await press('Enter', /Restore conversation/)
  await press('Enter', /─\n❯.regretted/)
  await app.send('instead')
  await expect(app.log).toContainText(/echo: kept.*echo: instead/s)
  await expect(app.log).not.toContainText('regretted')
})

test('a message that Claude holds for the end of a turn still shows after a reload', async ({ app, page }) => {
  const { windowId } = await app.openChat()
  await app.send('do:slow 600 100')
  await expect(app.log).toContainText('line 2')
  await app.call('send_message', { windowId, text: 'from a script' })
  await expect(app.log).toContainText('Accepted, and not read yet')
  await page.reload()
  await expect(app.log).toContainText(/from a script.*Accepted, and not read yet/s)
  await app.call('interrupt', { windowId })
  await expect(app.log).toContainText(/echo: .*from a script/s)
  await expect(app.log).not.toContainText('not read yet')
})
