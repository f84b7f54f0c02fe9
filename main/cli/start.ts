import type { ApiOptions } from '../http'
import { startProduct } from '../product'
import type { LinkState, Notice } from '../protocol'
import { closeOnSignal } from './signals'

export async function start(api: ApiOptions): Promise<void> {
  const product = await startProduct({ api })
  const { doors, host, onEvent } = product.core
  if (doors.apiFailure) {
    await product.close()
    throw new Error(doors.apiFailure)
  }
  closeOnSignal(product.close)
  const printed = new Set<string>()
  const printNotices = (notices: Notice[]) => {
    for (const { message } of notices) if (!printed.has(message)) console.error(message)
    for (const { message } of notices) printed.add(message)
  }
  const printLink = ({ state, reason }: LinkState) => {
    if (state === 'off') console.log('Backend: disconnected. `claude-proxy connect` connects it again.')
    else if (state !== 'unconfigured' && state !== 'connecting')
      console.log(`Backend: ${state}.${reason ? ` ${reason}` : ''}`)
  }
  printNotices(host.notices.list())
  console.log(`Claude Proxy is running at ${doors.api?.url}`)
  if (doors.api?.token) {
    // A link is as good as the token, so it goes to a person's terminal and never to a service's log.
    console.log(`Sign in: ${process.stdout.isTTY ? doors.api.createSignInLink() : 'run `claude-proxy token --link`'}`)
  }
  printLink(doors.link)
  onEvent((event) => {
    if (event.type === 'notices') printNotices(event.notices)
    else if (event.type === 'link') printLink(event)
  })
}
