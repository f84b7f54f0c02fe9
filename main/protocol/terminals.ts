import { z } from 'zod'
import { command, event, filePath, windowId } from './define'

/** Chosen by the client, at random: through a hub, several browsers share one connection. */
const streamId = z.string().min(1).max(100)
const size = { cols: z.int().min(2).max(1000), rows: z.int().min(2).max(1000) }

export const terminalCommands = {
  open_mirror: command("Streams a window's pane, starting with `terminal_reset`. Never resizes it.", {
    streamId,
    windowId,
  }),
  open_shell: command("Starts the user's shell in a folder. It ends with the stream.", {
    streamId,
    cwd: filePath,
    ...size,
  }),
  terminal_input: command('Keys and mouse reports, as a terminal sends them. Answered only when it has an `id`.', {
    streamId,
    data: z.string().max(1024 * 1024),
  }),
  terminal_resize: command('Resizes a shell. A mirror ignores it.', { streamId, ...size }),
  terminal_ack: command(
    'Says that `length` more characters of `data` were drawn. Output stops at 100,000 unacknowledged characters.',
    { streamId, length: z.int().min(0) },
  ),
  close_terminal: command('Ends a stream.', { streamId }),
}

export const terminalEvents = {
  terminal_reset: event('Reset the terminal, give it this size, then draw `data`.', {
    streamId,
    cols: z.number(),
    rows: z.number(),
    data: z.string(),
  }),
  terminal_output: event('More output.', { streamId, data: z.string() }),
  terminal_closed: event('The pane or the shell has ended.', { streamId }),
}
