import { findTranscript } from '../claude/paths'
import { capMessage, toMessage } from '../claude/records'
import { readLines } from '../claude/transcript-lines'
import { sizeOf, TranscriptTail } from '../claude/transcript-tail'
import type { Message } from '../protocol'
import type { Unsubscribe } from '../support/emitter'
import type { Host } from '../support/host'

/** How often to look for a transcript that its first prompt has yet to create. */
const AWAIT_FILE_MS = 500
const LOOK_BACK_BYTES = 1024 * 1024

/** A line that is half written now is in no page yet, so it has to come as a new message. */
function endOfWholeLines(path: string): number {
  const size = sizeOf(path)
  for (const { start, isEnded } of readLines(path, Math.max(0, size - LOOK_BACK_BYTES), size))
    if (!isEnded) return start
  return size
}

/** Passes on each message that is written from now on. */
export function followSession(host: Host, sessionId: string, onMessage: (message: Message) => void): Unsubscribe {
  let tail: TranscriptTail | undefined
  let timer: NodeJS.Timeout | undefined

  function open(startOf: (path: string) => number): void {
    const path = findTranscript(host.claudeConfigDir, sessionId)
    if (!path) {
      timer = setTimeout(() => open(() => 0), AWAIT_FILE_MS).unref()
      return
    }
    tail = new TranscriptTail(
      path,
      startOf(path),
      ({ records }) => {
        for (const message of records.flatMap(({ record }) => toMessage(record) ?? [])) onMessage(capMessage(message))
      },
      (err) => host.log.warn({ err, sessionId }, 'a followed transcript could not be read'),
    )
  }

  open(endOfWholeLines)
  return () => {
    clearTimeout(timer)
    tail?.close()
  }
}
