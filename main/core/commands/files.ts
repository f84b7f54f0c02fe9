import type { Handlers } from '../handlers'
import type { Services } from '../services'

export const fileHandlers = (_services: Services) => ({}) satisfies Partial<Handlers>
