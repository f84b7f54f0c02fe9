// An MCP server on stdio with one tool, `read`.
import { createInterface } from 'node:readline'

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line)
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'notes', version: '1' },
    },
    'tools/list': { tools: [{ name: 'read', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'a note' }] },
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }))
}
