import { createContext, useContext } from 'react'
import type { Block } from '../../main/protocol'
import { useQuery } from '../connection/use-query'
import type { Located } from './rows'

interface Chat {
  sessionId: string
  cwd: string
  /** The keys of unfolded rows. It outlasts a row, which is gone while scrolled away. */
  unfolded: Set<string>
}

export const ChatContext = createContext<Chat>({ sessionId: '', cwd: '', unfolded: new Set() })

export const useChat = () => useContext(ChatContext)

/** A block that was cut short, fetched whole once it is wanted. */
export function useWholeBlock<B extends Block>({ message, index, block }: Located<B>, isWanted: boolean) {
  const { sessionId } = useChat()
  const query = useQuery(
    'get_block',
    block.truncated && isWanted ? { sessionId, messageId: message.id, index } : undefined,
  )
  return { ...query, block: (query.data?.block as B | undefined) ?? block }
}
