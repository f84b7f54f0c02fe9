import type { DesktopBridge } from '../../main/protocol/desktop'
import type { Transport } from './transport'

export const ipcTransport = (bridge: DesktopBridge): Transport => ({
  send: (command) => bridge.send(JSON.stringify(command)),
  connect(listener) {
    const stop = bridge.onEvent(listener.received)
    listener.opened()
    return stop
  },
})
