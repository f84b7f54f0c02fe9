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
