import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type ReactElement, useRef } from 'react'

export interface MenuItem {
  label: string
  hint?: string
  icon?: LucideIcon
  /** Given, the item is one of a choice. */
  isChosen?: boolean
  isDestructive?: boolean
  onSelect(): void
}

interface MenuProps {
  /** The button that opens it. */
  children: ReactElement
  items: MenuItem[]
  align?: 'start' | 'end'
}

export function Menu({ children, items, align = 'end' }: MenuProps) {
  const chosen = useRef<() => void>(undefined)
  /** Once the menu has given the focus back, so that a dialog opened from it can keep it. */
  const runChosen = () => {
    if (chosen.current) queueMicrotask(chosen.current)
    chosen.current = undefined
  }
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          align={align}
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={runChosen}
        >
          {items.map(({ label, hint, icon: Icon, isChosen, isDestructive, onSelect }, index) => (
            <DropdownMenu.Item
              // biome-ignore lint/suspicious/noArrayIndexKey: two items may share a label
              key={index}
              className={isDestructive ? 'menu-item danger' : 'menu-item'}
              onSelect={() => {
                chosen.current = onSelect
              }}
              {...(isChosen !== undefined && { role: 'menuitemradio', 'aria-checked': isChosen })}
            >
              {Icon && <Icon />}
              <div className="grow">
                {label}
                {hint && <div className="muted small">{hint}</div>}
              </div>
              {isChosen && <Check />}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}
