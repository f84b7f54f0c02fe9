import { open } from 'node:fs/promises'
import { readBatch, sizeOf } from '../claude/transcript-tail'

const MARK = '\n{"type":"cost-state"'
const CHUNK_BYTES = 256 * 1024

/** The total that a resumed CLI counts on from: the last that it saved, which is nearly always at the very end. */
export async function readSavedCost(path: string): Promise<number> {
  const file = await open(path)
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES + MARK.length)
    for (let end = sizeOf(path); end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES)
      const { bytesRead } = await file.read(buffer, 0, buffer.length, start)
      const at = buffer.subarray(0, bytesRead).lastIndexOf(MARK)
      if (at >= 0) return Number(readBatch(path, start + at + 1).records[0]?.record.totalCostUSD) || 0
    }
    return 0
  } finally {
    await file.close()
  }
}
