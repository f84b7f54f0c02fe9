import { ArrowUpRight } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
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

const openPrompts = ({ windows, runs }: Pick<MachineState, 'windows' | 'runs'>): OpenPrompt[] => [
  ...windows.flatMap(({ prompt, cwd, windowId, name }) =>
    prompt ? { prompt, cwd, windowId, name, route: routes.window(windowId) } : [],
  ),
  ...runs.flatMap(({ prompt, cwd, sessionId, origin }) => {
    const name = `${baseName(cwd)} · ${origin === 'api' ? 'API run' : 'started elsewhere'}`
    return prompt ? { prompt, cwd, name, route: routes.session(sessionId) } : []
  }),
]

/** An offline machine's prompts cannot be answered, so they do not count. */
export const promptCountOf = (state: MachineState): number => (state.isMachineOnline ? openPrompts(state).length : 0)

interface NeedsYouProps {
  /** Where several machines are listed: this one's name, and how many cards come before its own. */
  machine?: string
  firstPosition?: number
}

/** Every open prompt of one machine, answerable in place. */
export function NeedsYou({ machine, firstPosition = 0 }: NeedsYouProps) {
  const windows = useMachine((state) => state.windows)
  const runs = useMachine((state) => state.runs)
  // A new prompt goes last, so that it never pushes aside a card that is being read.
  const [arrivals] = useState(() => new Map<string, number>())
  const prompts = openPrompts({ windows, runs })
  for (const { prompt } of prompts) if (!arrivals.has(prompt.promptId)) arrivals.set(prompt.promptId, arrivals.size)
  prompts.sort((a, b) => (arrivals.get(a.prompt.promptId) ?? 0) - (arrivals.get(b.prompt.promptId) ?? 0))

  return (
    <Suspense fallback={<Loading />}>
      {prompts.map(({ name, route, ...card }, position) => (
        <PromptCard
          key={card.prompt.promptId}
          {...card}
          position={firstPosition + position}
          source={
            <Link href={route} className="button compact prompt-source" data-variant="ghost">
              {machine && (
                <>
                  <span className="truncate">{machine}</span> ·{' '}
                </>
              )}
              <span className="truncate">{name}</span>
              <ArrowUpRight />
            </Link>
          }
        />
      ))}
    </Suspense>
  )
}
