import type { Handlers } from '../handlers'
import type { Services } from '../services'

export const historyHandlers = (_services: Services) => ({}) satisfies Partial<Handlers>
