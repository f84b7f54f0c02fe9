/** One argument in tmux's own grammar, which is not the shell's. tmux cannot carry NUL, so it is dropped. */
export function quote(argument: string): string {
  const escaped = argument
    .replaceAll('\0', '')
    .replace(/[\\"$~]/g, '\\$&')
    .replace(/[^ -~\u0080-\uffff]/g, (control) => `\\${control.charCodeAt(0).toString(8).padStart(3, '0')}`)
  return `"${escaped}"`
}

/** For names, which tmux expands as formats after unquoting. A format can run a shell command. */
export const literalFormat = (text: string): string => text.replace(/#+\[/g, '[').replaceAll('#', '##')
