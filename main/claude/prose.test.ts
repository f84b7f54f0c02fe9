import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cleanText, skeleton, toPastes, whyNotProse } from './prose'

const unit = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('\n', '\n\n\n', '\t', '.png', '.JPG\n', 'x'.repeat(349), '😀'.repeat(351)),
)
const text = fc.array(unit, { maxLength: 30 }).map((units) => units.join(''))

test('pastes add up to the text, and each is small, whole and no image path', () => {
  fc.assert(
    fc.property(text, (whole) => {
      const pastes = toPastes(whole)
      expect(pastes.join('')).toBe(whole.replaceAll('\t', '    '))
      for (const paste of pastes) {
        expect(paste.length).toBeLessThanOrEqual(700)
        expect(paste.split('\n').length).toBeLessThanOrEqual(3)
        expect(paste).not.toMatch(/^$|\p{Cs}|\.(png|jpg)/iu)
      }
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('cleaned text holds nothing that acts as a key', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (raw) => !/[^ -~\n\t]/.test(cleanText(raw))),
    { seed: 1, numRuns: 500 },
  )
  expect(cleanText('a\r\nb\rc\u009b\ud800 \n')).toBe('a\nb\nc')
})

test('a skeleton ignores wrapping and image numbers, and nothing that was typed', () => {
  expect(skeleton('fix it,\n  пожалуйста [Image\n #12]')).toBe(skeleton('fix\tit, пожалуйста'))
  expect(skeleton('fix it;')).not.toBe(skeleton('fix it'))
})

test('only what the CLI would run is refused', () => {
  expect(['/clear', ' /a-b:c d', '/', 'exit', ' quit ', ':q!'].filter((typed) => !whyNotProse(typed))).toEqual([])
  expect(['/etc/hosts is empty', '// note', '/* c */', 'exit the loop', '!important'].filter(whyNotProse)).toEqual([])
})
