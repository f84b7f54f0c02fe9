import { basename } from 'node:path'
import type { EventFields, Prompt, WindowStatus } from '../protocol'

/** A window, an API run, or a session elsewhere that asks something: menus and notifications treat all alike. */
export interface Activity {
  id: string
  kind: 'window' | 'run' | 'elsewhere'
  name: string
  route: string
  status: WindowStatus
  detail?: string
  prompt?: Prompt
}

export function activitiesOf({ windows, runs }: Pick<EventFields<'sync_state'>, 'windows' | 'runs'>): Activity[] {
  return [
    ...windows.map(({ windowId: id, name, status, detail, prompt }): Activity => {
      return { id, kind: 'window', name, route: `#/w/${encodeURIComponent(id)}`, status, detail, prompt }
    }),
    ...runs
      .filter(({ origin, prompt }) => origin === 'api' || prompt)
      .map(({ sessionId: id, origin, title, cwd, status, prompt }): Activity => {
        return {
          id,
          kind: origin === 'api' ? 'run' : origin,
          name: title || basename(cwd),
          route: `#/s/${id}`,
          status,
          prompt,
        }
      }),
  ]
}

export const isWorking = ({ status }: Activity): boolean => status === 'thinking' || status === 'tool_use'

export const needsUser = ({ status, prompt }: Activity): boolean => status === 'waiting' || prompt !== undefined

/** One line of at most `length` characters. */
export function shorten(text: string, length: number): string {
  const characters = [
    ...text
      .slice(0, length * 4)
      .replace(/\s+/g, ' ')
      .trim(),
  ]
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('')
}
