import { ArrowUpRight } from 'lucide-react'
import { lazy, Suspense, useMemo } from 'react'
import { Link } from 'wouter'
import type { Prompt } from '../../main/protocol'
import { useMachine } from '../connection/context'
import type { MachineState } from '../connection/state'
import { routes } from '../shell/routes'
import { baseName } from '../support/format'
import { Loading } from '../ui/feedback'

const PromptCard = lazy(() => import('./prompt-card'))

export interface OpenPrompt {
  prompt: Prompt
  cwd: string
  windowId?: string
  name: string
  route: string
}

export const openPrompts = ({ windows, runs }: Pick<MachineState, 'windows' | 'runs'>): OpenPrompt[] => [
  ...windows.flatMap(({ prompt, cwd, windowId, name }) =>
    prompt ? { prompt, cwd, windowId, name, route: routes.window(windowId) } : [],
  ),
  ...runs.flatMap(({ prompt, cwd, sessionId, origin }) => {
    const name = `${baseName(cwd)} · ${origin === 'api' ? 'API run' : 'started elsewhere'}`
    return prompt ? { prompt, cwd, name, route: routes.session(sessionId) } : []
  }),
]

/** When each prompt was first seen. A new one goes last, so that it never pushes aside a card that is being read. */
const arrivals = new WeakMap<Prompt, number>()
let arrivalCount = 0

interface NeedsYouProps {
  /** Where several machines are listed: this one's name, and how many cards come before its own. */
  machine?: string
  firstPosition?: number
}

/** Every open prompt of one machine, answerable in place. */
export function NeedsYou({ machine, firstPosition = 0 }: NeedsYouProps) {
  const windows = useMachine((state) => state.windows)
  const runs = useMachine((state) => state.runs)
  const prompts = useMemo(() => {
    const open = openPrompts({ windows, runs })
    for (const { prompt } of open) if (!arrivals.has(prompt)) arrivals.set(prompt, arrivalCount++)
    return open.sort((a, b) => (arrivals.get(a.prompt) ?? 0) - (arrivals.get(b.prompt) ?? 0))
  }, [windows, runs])

  return (
    <Suspense fallback={<Loading />}>
      {prompts.map(({ name, route, ...card }, position) => (
        <PromptCard
          key={card.prompt.promptId}
          {...card}
          position={firstPosition + position}
          source={
            <Link href={route} className="button compact prompt-source" data-variant="ghost">
              <span className="truncate">{machine ? `${machine} · ${name}` : name}</span>
              <ArrowUpRight />
            </Link>
          }
        />
      ))}
    </Suspense>
  )
}
