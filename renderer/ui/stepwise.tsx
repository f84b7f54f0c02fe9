import { type ReactNode, useState } from 'react'

const STEP = 300

/** Draws a long list a step at a time. */
export function Stepwise<Item>({ items, children }: { items: Item[]; children(item: Item): ReactNode }) {
  const [count, setCount] = useState(STEP)
  return (
    <>
      {items.slice(0, count).map(children)}
      {items.length > count && (
        <button type="button" className="nav-item muted" onClick={() => setCount(count * 2)}>
          Show more ({(items.length - count).toLocaleString()} left)
        </button>
      )}
    </>
  )
}
