import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { apiClient } from '../api/client'
import { createRig } from '../rig'
import { PROJECTS, writeProject } from './projects'
import { STORIES, tellStories } from './stories'

/** A throwaway home with three small projects, and the scripted model that tells their stories. */
export async function createDemoRig() {
  const rig = await createRig({
    reply: (request) => tellStories(request, rig.folder),
    claudeSettings: { permissions: { defaultMode: 'default', allow: ['Bash(npm test)', 'Bash(npm run bench)'] } },
  })
  for (const [name, files] of Object.entries(PROJECTS)) writeProject(rig, name, files)
  // Without it, Claude keeps a hint about tmux on screen.
  writeFileSync(join(rig.home, '.tmux.conf'), 'set -g focus-events on\n')
  return rig
}

/** Starts the product and plays each story in a window. */
export async function playStories(rig) {
  const api = apiClient((await rig.start()).url)
  const peer = await api.peer()
  const windowIds = []
  for (const { name, project, permissionMode, prompt, until } of STORIES) {
    const { windowId } = await peer.openWindow({ cwd: rig.folder(project), name, permissionMode })
    await Promise.all([
      peer.next({ type: 'status', windowId, status: until }),
      peer.call('send_message', { windowId, text: prompt }),
    ])
    windowIds.push(windowId)
  }
  peer.socket.close()
  return { windowIds, signInLink: async () => (await api.post('/api/sign-in-links')).body.url }
}
