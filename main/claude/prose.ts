import { createHash } from 'node:crypto'

/** A longer paste, or one of more lines, reaches the model wrapped as pasted content. */
const MAX_PASTE_CHARS = 700
const MAX_PASTE_NEWLINES = 2

/** Line ends become LF. Other control characters would act as keys, so they are dropped. */
export const cleanText = (text: string): string =>
  text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\p{Cs}|^\ufeff/gu, '')
    .trimEnd()

/** Why the CLI would not take this text as a prompt, if so. */
export function whyNotProse(text: string): string | undefined {
  const trimmed = text.trim()
  const word = /^\S*/.exec(trimmed)?.[0] ?? ''
  // A path or a comment is not a command's name.
  const isCommand = (word.startsWith('/') && !/^\/.*[/*]/.test(word)) || /^(exit|quit|:w?q!?)$/.test(trimmed)
  if (!isCommand) return undefined
  return `Claude Code would run "${word.slice(0, 40)}" as a command. Use send_command for that, or reword the message.`
}

/** A leading `!` would switch to shell mode; a space before it prevents that. */
export const asProse = (text: string): string => (text.startsWith('!') ? ` ${text}` : text)

/** The CLI turns a pasted line that ends in an image's name into an attachment, so cut inside the extension. */
const INSIDE_IMAGE_EXTENSION = /(?<=\.)(?=png|jpe?g|gif|webp)/i
/** No piece ends inside a character with marks or joiners, nor in what looks like a focus report. */
const PIECE = new RegExp(
  `.{1,${MAX_PASTE_CHARS / 2}}(?<!\\u200d|\\[[IO])(?![\\p{M}\\p{Emoji_Modifier}\\u200d])|.{1,${MAX_PASTE_CHARS / 2}}`,
  'gsu',
)
const FEW_LINES = new RegExp(`(?:[^\\n]*\\n){1,${MAX_PASTE_NEWLINES}}|[^\\n]+`, 'g')

/** Cuts text into pastes that the CLI takes as typing. Tabs count as the four spaces that they become. */
export const toPastes = (text: string): string[] =>
  (text.replaceAll('\t', '    ').match(FEW_LINES) ?? [])
    .flatMap((lines) => lines.split(INSIDE_IMAGE_EXTENSION))
    .flatMap((part) => part.match(PIECE) ?? [])

/** What is left of a text whatever the CLI and the terminal do to it: wrap it, trim it, number its images. */
export const skeleton = (text: string): string =>
  text
    .normalize()
    .replace(/\s+/g, '')
    .replace(/\[Image#\d+\]/g, '')
    .replace(/[^!-~\p{L}\p{N}]|\p{Default_Ignorable_Code_Point}|[\u{10000}-\u{10ffff}]/gu, '')

export const fingerprint = (text: string): string => createHash('sha256').update(skeleton(text)).digest('base64url')
