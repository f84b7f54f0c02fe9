import type { Handlers } from '../handlers'
import type { Services } from '../services'

export const agentHandlers = (_services: Services) => ({}) satisfies Partial<Handlers>
