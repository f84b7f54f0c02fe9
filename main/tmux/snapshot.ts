import type { TmuxCommand } from './connection'

/** tmux's flags, and the sequence that turns each on. */
const MODES = {
  insert_flag: '[4h',
  keypad_cursor_flag: '[?1h',
  keypad_flag: '=',
  mouse_standard_flag: '[?1000h',
  mouse_button_flag: '[?1002h',
  mouse_all_flag: '[?1003h',
  mouse_sgr_flag: '[?1006h',
}

const FIELDS = [
  'pane_width',
  'pane_height',
  'cursor_x',
  'cursor_y',
  'cursor_flag',
  'wrap_flag',
  'alternate_on',
  'alternate_saved_x',
  'alternate_saved_y',
  'scroll_region_upper',
  'scroll_region_lower',
  ...Object.keys(MODES),
]

/** To be run as one line: output before the replies is in the snapshot, and output after them is not. */
export const snapshotCommands = (paneId: string): TmuxCommand[] => [
  ['display-message', '-p', '-t', paneId, FIELDS.map((field) => `#{${field}}`).join(' ')],
  ['capture-pane', '-p', '-e', '-N', '-t', paneId],
  // While the alternate screen shows, -a is the normal one behind it.
  ['capture-pane', '-p', '-e', '-N', '-a', '-q', '-t', paneId],
  // The start of an escape sequence whose end is still to come.
  ['capture-pane', '-p', '-P', '-C', '-t', paneId],
]

const ESC = '\x1b'
const moveTo = (x: number, y: number) => `${ESC}[${y + 1};${x + 1}H`
/** Captures switch to the line-drawing set with SO and back with SI. */
const paint = (lines: string[]) => `${ESC})0${lines.map((line, y) => moveTo(0, y) + line).join('')}${ESC}[m\x0f${ESC})B`

/** What makes a fresh terminal show the pane and take up its output. */
export function drawSnapshot(replies: string[][]): { cols: number; rows: number; data: string } {
  const [[stateLine = ''] = [], visible = [], behind = [], unfinished = []] = replies
  const values = stateLine.split(' ').map(Number)
  const state = (field: string) => values[FIELDS.indexOf(field)] ?? 0
  const rows = state('pane_height')
  const parts = [
    state('alternate_on') &&
      paint(behind.slice(-rows)) + moveTo(state('alternate_saved_x'), state('alternate_saved_y')),
    state('alternate_on') && `${ESC}[?1049h`,
    paint(visible),
    `${ESC}[${state('scroll_region_upper') + 1};${state('scroll_region_lower') + 1}r`,
    ...Object.entries(MODES).map(([flag, sequence]) => state(flag) && ESC + sequence),
    !state('wrap_flag') && `${ESC}[?7l`,
    !state('cursor_flag') && `${ESC}[?25l`,
    // Before 3.7 tmux does not tell whether bracketed paste is on. Off, a pasted newline would act as Enter.
    `${ESC}[?2004h`,
    // A cursor past the last column is about to wrap. Only writing that row puts a terminal in the same state.
    state('cursor_x') < state('pane_width')
      ? moveTo(state('cursor_x'), state('cursor_y'))
      : paint(visible.slice(0, state('cursor_y') + 1)),
    unfinished.join('').replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
  ]
  return { cols: state('pane_width'), rows, data: parts.filter(Boolean).join('') }
}
