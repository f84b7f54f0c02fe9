import './markdown.css'
import { Image } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { ErrorBoundary } from '../ui/error-boundary'
import { CodeBlock } from './code'
import { FileLink, OpenFileContext } from './file-link'
import { looksLikeFile } from './file-reference'

const MAX_LENGTH = 100_000
/** Parsing takes quadratic time in the markup of one paragraph or table. */
const MAX_MARKS = 2000
/** And in the depth of lists and quotes. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){40}|^[ \t]{120,}[-*+\d]/m

/** Such text is shown as it is: parsing it would freeze the page. */
function isTooHard(text: string): boolean {
  if (text.length > MAX_LENGTH) return true
  const outsideFences = text.split(/^ *```/m).filter((_, index) => index % 2 === 0)
  return outsideFences.some(
    (prose) =>
      TOO_DEEP.test(prose) || prose.split('\n\n').some((block) => block.split(/[*_~[\]|>]/).length > MAX_MARKS),
  )
}

function decoded(href: string): string {
  try {
    return decodeURI(href)
  } catch {
    return href
  }
}

/** The web opens elsewhere, a path opens in the viewer, and any other scheme is only text. */
function Anchor({ href = '', children }: { href?: string; children?: ReactNode }) {
  if (/^(https?|mailto):/i.test(href)) {
    return (
      <a className="link" href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    )
  }
  const reference = decoded(href).replace(/^file:\/\//, '')
  if (!/^(?!#|\/\/)[^:]+(:\d+)*$/.test(reference)) return children
  return (
    <FileLink reference={reference}>
      <OpenFileContext value={undefined}>{children}</OpenFileContext>
    </FileLink>
  )
}

const components: Components = {
  a: Anchor,
  // Never an <img>: loading it would tell its host whatever the address holds.
  img: ({ src, alt }) => (
    <Anchor href={src}>
      <Image /> {alt || src}
    </Anchor>
  ),
  pre({ node }) {
    const code = node?.children[0]
    if (code?.type !== 'element') return null
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
    return <CodeBlock code={text} language={/language-(\S+)/.exec(String(code.properties.className))?.[1]} />
  },
  code({ children }) {
    const code = <code>{children}</code>
    return looksLikeFile(String(children)) ? <FileLink reference={String(children)}>{code}</FileLink> : code
  },
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, by keyboard too
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
}

const plugins = [remarkGfm]
/** `Anchor` decides what an address may do. */
const keepUrl = (url: string) => url

/** HTML in the text is shown as text. */
export const Markdown = memo(({ text }: { text: string }) => {
  const plain = <CodeBlock code={text} />
  if (isTooHard(text)) return plain
  return (
    // Deep nesting overflows the stack.
    <ErrorBoundary fallback={plain}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={keepUrl}>
          {text}
        </ReactMarkdown>
      </div>
    </ErrorBoundary>
  )
})
