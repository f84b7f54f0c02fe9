import { filePath } from '../../protocol/define'
import { unquote } from '../../support/user-path'

/** A script that sends `.` means its own folder, which the server cannot know. */
export const folderPath = filePath.refine(
  (path) => /^[/~]/.test(unquote(path)),
  'must start with / or ~, as the server does not know your current folder. In a shell, use $PWD.',
)
