import { expect, test } from 'vitest'
import { splitAttachments } from './attached'

const folder = `/attachments/${'ab'.repeat(12)}`

test('takes attachments out of a message, and leaves the user’s own mentions', () => {
  expect(splitAttachments(`See @src/a.ts\n\n@/state${folder}/a.log @"/my state${folder}/b c.png" [Image #1]`)).toEqual({
    prose: 'See @src/a.ts',
    paths: [`/state${folder}/a.log`, `/my state${folder}/b c.png`],
  })
})
