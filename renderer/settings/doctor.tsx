import { CircleCheck, CircleX, RotateCw } from 'lucide-react'
import type { Check } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import { Section } from '../shell/page'
import { Button } from '../ui/button'
import { Loaded } from '../ui/loaded'
import { WithCode } from '../ui/with-code'

export function CheckRows({ checks }: { checks: Check[] }) {
  return checks.map(({ name, ok, found, remedy }) => (
    <div key={name} className="check">
      {ok ? (
        <CircleCheck className="success" role="img" aria-label="Passed" />
      ) : (
        <CircleX className="danger" role="img" aria-label="Failed" />
      )}
      <div className="check-text grow">
        <span className="check-name">{name}</span>
        <div>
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
