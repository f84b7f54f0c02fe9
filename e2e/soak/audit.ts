import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const MARKER = /<<\d+:\d+>>/g

/** Read without the product's own code, so that a fault there cannot hide itself. */
export function readTranscript(rig, { cwd, sessionId }) {
  const path = join(rig.home, '.claude/projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`)
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []
  return lines.flatMap((line) => {
    const { type, uuid: id, isMeta, message, attachment } = JSON.parse(line)
    const prompt = attachment?.type === 'queued_command' ? attachment.prompt : type === 'user' && message.content
    if (typeof prompt === 'string' && !isMeta) return prompt.startsWith('<<') ? { id, prompt } : []
    return type === 'assistant' && message.model !== '<synthetic>' ? { id } : []
  })
}

const outOfOrder = (seen, expected) => {
  const ranks = [...new Set(seen)].map((item) => expected.indexOf(item)).filter((rank) => rank >= 0)
  return ranks.filter((rank, position) => rank < ranks[position - 1])
}

/** Counts faults, and prints each. All must be 0. */
export function audit(rig, driver, lastRequests) {
  const faults = {
    lost: [],
    'typed twice': [],
    'out of order': [],
    altered: [],
    failed: [],
    'tools run without an answer': [],
  }
  for (const window of driver.windows) {
    const sent = driver.sent.filter(({ number }) => number === window.number)
    const markers = sent.map(({ marker }) => marker)
    const records = readTranscript(rig, window)
    const written = records.flatMap(({ prompt }) => prompt?.match(MARKER) ?? [])
    const toldToModel = lastRequests.get(window.number)?.messages.filter(({ role }) => role !== 'assistant') ?? []
    const told = JSON.stringify(toldToModel).match(MARKER) ?? []

    for (const { id, marker, text } of sent) {
      const times = [written, told].map((list) => list.filter((other) => other === marker).length)
      const delivery = driver.deliveries.get(id)
      if (times.includes(0))
        faults.lost.push(`${marker} is ${times[0]}× in the transcript, ${times[1]}× in the request`)
      else if (!records.some(({ prompt }) => prompt === text)) faults.altered.push(marker)
      if (Math.max(...times) > 1) faults['typed twice'].push(`${marker} ${times}`)
      if (delivery?.state !== 'accepted') faults.failed.push(`${marker} ${delivery?.state}: ${delivery?.reason}`)
    }
    const received = driver.received.get(window.windowId)
    const ids = records.map(({ id }) => id)
    faults.lost.push(...ids.filter((id) => !received.has(id)).map((id) => `record ${id} never reached the backend`))
    const misplaced = [outOfOrder(written, markers), outOfOrder(told, markers), outOfOrder(received, ids)]
    faults['out of order'].push(
      ...misplaced.flatMap((ranks, kind) =>
        ranks.map((rank) => `${['transcript', 'request', 'backend'][kind]} ${window.number}:${rank}`),
      ),
    )
    faults['tools run without an answer'].push(
      ...readdirSync(window.cwd).filter((file) => file.startsWith('ran-') && !driver.approved.has(file)),
    )
  }
  for (const [name, cases] of Object.entries(faults))
    for (const found of cases.slice(0, 10)) console.log(`${name}: ${found}`)
  return Object.fromEntries(Object.entries(faults).map(([name, cases]) => [name, cases.length]))
}
