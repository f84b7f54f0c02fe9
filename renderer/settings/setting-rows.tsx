import { useState } from 'react'
import type { Preferences } from '../../main/protocol'
import { Button } from '../ui/button'
import { SwitchField, TextField } from '../ui/fields'
import { Form } from '../ui/form'
import { showNote } from '../ui/toasts'
import { useAction } from '../ui/use-action'
import { pinnedProps, type SettingsProps, useUpdateSettings } from './use-settings'

interface RowProps<Name> extends SettingsProps {
  name: Name
  label: string
  hint: string
}

type Flag = { [Name in keyof Preferences]: Preferences[Name] extends boolean ? Name : never }[keyof Preferences]

export function FlagSetting({ settings, name, ...words }: RowProps<Flag>) {
  const update = useAction(useUpdateSettings())
  return (
    <SwitchField
      {...words}
      checked={settings[name]}
      onValue={(value) => update.run({ [name]: value })}
      {...pinnedProps(settings, name)}
    />
  )
}

/** A list is written with commas. */
export function TextSetting({
  settings,
  name,
  ...words
}: RowProps<'claudePath' | 'allowedHosts'> & { placeholder: string }) {
  const update = useUpdateSettings()
  const [edited, setEdited] = useState<string>()
  const save = useAction(async (text: string) => {
    await update({ [name]: name === 'allowedHosts' ? text.split(/[\s,]+/).filter(Boolean) : text })
    setEdited(undefined)
    showNote('Saved.')
  })
  return (
    <Form onSubmit={() => edited !== undefined && save.run(edited)}>
      <TextField
        {...words}
        value={edited ?? [settings[name]].flat().join(', ')}
        onValue={setEdited}
        action={
          edited !== undefined && (
            <Button type="submit" variant="primary" isBusy={save.isBusy}>
              Save
            </Button>
          )
        }
        {...pinnedProps(settings, name)}
      />
    </Form>
  )
}
