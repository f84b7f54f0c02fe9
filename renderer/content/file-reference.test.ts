import { expect, test } from 'vitest'
import { looksLikeFile, parseReference } from './file-reference'

test.each(['src/app.ts', 'README.md', 'src/app.ts:12:4', '~/проект/a.py', 'app/[id]/page.tsx'])(
  '%s is a file',
  (text) => expect(looksLikeFile(text)).toBe(true),
)

test.each(['response.status', 'npm run a.js', 'https://example.com/a.js', 'a/b', '1.5', '.ts'])('%s is not', (text) =>
  expect(looksLikeFile(text)).toBe(false),
)

test.each(['a.ts:12', 'a.ts:12:4', 'a.ts:12-20', 'a.ts#L12-L20'])('%s names line 12', (reference) =>
  expect(parseReference(reference)).toEqual({ path: 'a.ts', line: 12 }),
)
