import type { DesktopBridge } from '../../main/protocol/desktop'

/** Present only in the desktop app. */
export const { desktop } = window as { desktop?: DesktopBridge }
