/** A terminal's screen as text, without its stretches of blank rows. */
export function Screen({ text }: { text: string }) {
  const rows = text.split('\n').map((row) => row.trimEnd())
  const shown = rows.filter((row, index) => row || rows[index - 1])
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, by keyboard too
    <pre className="screen" tabIndex={0}>
      {shown.join('\n').trimEnd()}
    </pre>
  )
}
