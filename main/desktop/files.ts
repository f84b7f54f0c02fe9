import { join } from 'node:path'
import { app } from 'electron'

/** A file that ships with the app, in the checkout or in the asar. */
export const appFile = (...path: string[]): string => join(app.getAppPath(), ...path)

/** A file in the desktop app's part of the state folder. */
export const ownFile = (name: string): string => join(app.getPath('userData'), name)
