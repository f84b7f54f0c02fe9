// `npm run demo`: the product on a throwaway home, with the real Claude Code and a scripted model.
import { spawn } from 'node:child_process'
import { createDemoRig, playStories } from './scene'

console.log('Starting the demo. Claude Code and tmux are real; the model is scripted, so no account is needed.')
const rig = await createDemoRig()
let closing
const quit = (code) => {
  closing ??= rig.close().finally(() => process.exit(code))
}
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => quit(0))

try {
  const link = await (await playStories(rig)).signInLink()
  console.log(`\nOpen ${link}\n\nCtrl+C ends the demo and removes ${rig.home}.`)
  if (!process.argv.includes('--no-open')) {
    const opener = process.platform === 'darwin' ? 'open' : 'xdg-open'
    // Without an opener, the printed link does as well.
    spawn(opener, [link], { stdio: 'ignore', detached: true }).on('error', () => {})
  }
} catch (error) {
  if (!closing) console.error(error.message)
  quit(1)
}
