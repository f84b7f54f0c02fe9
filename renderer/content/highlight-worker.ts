// Grammars take hundreds of milliseconds to compile, so all highlighting happens off the page's thread.
import { createHighlighterCoreSync } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import dark from 'shiki/themes/github-dark-default.mjs'
import light from 'shiki/themes/github-light-high-contrast.mjs'
import { GRAMMARS } from './languages'

export type Token = [text: string, lightColor?: string, darkColor?: string]
export interface HighlightRequest {
  code: string
  /** A language's name or a file's extension. */
  language: string
}

const ALIASES: Partial<Record<keyof typeof GRAMMARS, string>> = {
  c: 'h cc cpp hpp c++',
  csharp: 'cs',
  css: 'scss less',
  diff: 'patch',
  html: 'vue svelte',
  json: 'jsonc jsonl json5',
  kotlin: 'kt kts',
  markdown: 'md mdx',
  python: 'py',
  ruby: 'rb',
  rust: 'rs',
  shellscript: 'sh bash zsh shell console',
  tsx: 'js jsx mjs cjs javascript',
  typescript: 'ts mts cts',
  xml: 'svg plist',
  yaml: 'yml',
}

const highlighter = createHighlighterCoreSync({
  themes: [light, dark],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
})

async function highlight({ code, language }: HighlightRequest): Promise<Token[][] | undefined> {
  const names = Object.keys(GRAMMARS) as (keyof typeof GRAMMARS)[]
  const lang = names.find((name) => name === language || ALIASES[name]?.split(' ').includes(language))
  if (!lang) return undefined
  await highlighter.loadLanguage(GRAMMARS[lang])
  return highlighter
    .codeToTokensWithThemes(code, { lang, themes: { light, dark }, tokenizeMaxLineLength: 1000, tokenizeTimeLimit: 0 })
    .map((line) => line.map(({ content, variants }) => [content, variants.light?.color, variants.dark?.color]))
}

self.onmessage = async ({ data }: MessageEvent<HighlightRequest>) =>
  self.postMessage(await highlight(data).catch(() => undefined))
