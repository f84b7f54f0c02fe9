import type { Attachment, Command, Event } from '../../main/protocol'

export interface TransportListener {
  /** Called again after each reconnection. */
  opened(): void
  received(event: Event): void
  dropped(): void
}

/** Carries the protocol to one machine. It reconnects by itself. */
export interface Transport {
  /** Returns the function that disconnects for good. */
  connect(listener: TransportListener): () => void
  /** Called only between `opened` and `dropped`. */
  send(command: Command): void
  /** Where attachments go, if not through `upload_file`. */
  upload?(file: File): Promise<Attachment>
}
