import { NeedsYou } from '../prompts/needs-you'
import { PageHeader } from './page'

export const Palette = (_: { onClose(): void }) => null

export function Views() {
  return (
    <>
      <PageHeader title="Overview" />
      <div className="page">
        <NeedsYou />
      </div>
    </>
  )
}
