import type { ComponentProps } from 'react'

/** A form that never leaves the page. */
export function Form({ onSubmit, ...rest }: ComponentProps<'form'> & { onSubmit(): void }) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
    />
  )
}
