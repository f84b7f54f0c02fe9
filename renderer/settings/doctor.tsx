import { CircleCheck, CircleX, RotateCw } from 'lucide-react'
import type { Check } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import { Section } from '../shell/page'
import { Button } from '../ui/button'
import { Loaded } from '../ui/loaded'

/** The machine's words, with what stands in backticks as code. */
function WithCode({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: a piece is known only by its place
  return text.split('`').map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))
}

export function CheckRows({ checks }: { checks: Check[] }) {
  return checks.map(({ name, ok, found, remedy }) => (
    <div key={name} className="check">
      {ok ? (
        <CircleCheck className="success" role="img" aria-label="Passed" />
      ) : (
        <CircleX className="danger" role="img" aria-label="Failed" />
      )}
      <span className="check-name">{name}</span>
      <div className="grow">
        <p className="muted">
          <WithCode text={found} />
        </p>
        {!ok && remedy && (
          <p>
            <WithCode text={remedy} />
          </p>
        )}
      </div>
    </div>
  ))
}

export function Doctor() {
  const doctor = useQuery('doctor', {})
  const again = (
    <Button className="compact push" variant="ghost" icon={RotateCw} isBusy={doctor.isLoading} onClick={doctor.reload}>
      Check again
    </Button>
  )
  return (
    <Section title="This machine" aside={again}>
      <div className="card list">
        <Loaded query={doctor} what="the checks">
          {({ checks }) => <CheckRows checks={checks} />}
        </Loaded>
      </div>
    </Section>
  )
}
