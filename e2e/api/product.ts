import { afterAll } from 'vitest'
import { createRig } from '../rig'
import { apiClient } from './client'

export const tool = (name, input) => `do:tool ${name} ${JSON.stringify(input)}`
export const touch = (name) => tool('Bash', { command: `touch ${name}` })
export const QUESTION = {
  question: 'Which colour?',
  header: 'Colour',
  multiSelect: false,
  options: ['Red', 'Blue'].map((label) => ({ label, description: label })),
}
export const ASK = tool('AskUserQuestion', { questions: [QUESTION] })
export const SLOW = 'do:slow 600 100'
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
export const TURN_TOKENS = { input: 20000, output: 50, cache: { read: 7, write: 3 } }

export const replyOf = ({ messages }) => messages.at(-1).message.content[0].text

/** The product for one file's tests. */
export async function startProduct({ env, ...options } = {}) {
  const rig = await createRig(options)
  afterAll(() => rig.close())
  const app = await rig.start({ env })
  const api = apiClient(app.url)
  const cwd = rig.folder()
  const post = (sessionId, body) => api.post(`/api/session/${sessionId}/message`, { cwd, ...body })
  return {
    rig,
    app,
    api,
    cwd,
    post,
    /** A blocking turn that must succeed. */
    async say(sessionId, body) {
      const answer = await post(sessionId, body)
      if (answer.status !== 200) throw new Error(`${answer.status}: ${answer.body.error}`)
      return answer.body
    },
    /** A streamed turn, once its session is known. */
    async stream(id, body) {
      const turn = await api.stream(id, { cwd, ...body })
      const { sessionId } = (await turn.waitFor({ type: 'session' })).data
      const resolve = (answer) => api.post(`/api/session/${sessionId}/message/resolve`, answer)
      return Object.assign(turn, { sessionId, resolve, abort: () => api.post(`/api/session/${sessionId}/abort`) })
    },
    /** The last request of a conversation that reached the model. */
    received: () => rig.requests.findLast((body) => body.tools?.length),
  }
}
