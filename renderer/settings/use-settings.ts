import type { CommandInput, SettingsView } from '../../main/protocol'
import { useConnection } from '../connection/context'

export interface SettingsProps {
  settings: SettingsView
}

export function useUpdateSettings() {
  const connection = useConnection()
  return (fields: CommandInput<'update_settings'>) => connection.call('update_settings', fields)
}

/** For a setting that the environment decides: disables its control and says why. */
export function pinnedProps({ pinned }: SettingsView, name: string) {
  return pinned[name] ? { disabled: true, hint: `Set by ${pinned[name]}, in the environment or .env.` } : {}
}
