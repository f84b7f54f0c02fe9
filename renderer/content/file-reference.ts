const EXTENSIONS =
  /\.([cm]?[jt]sx?|json[cl]?|mdx?|txt|log|csv|ya?ml|toml|ini|lock|html?|s?css|vue|svelte|py|rb|go|rs|java|kt|swift|[ch]|cc|[ch]pp|cs|php|sh|sql|xml|svg|png|jpe?g|gif|webp|pdf|mp3|wav|ogg|m4a|flac|mp4|webm)$/i

export function parseReference(reference: string): { path: string; line?: number } {
  const [, path = reference, line] = /^(.*?)(?::|#L)(\d+)(?:[:-]L?\d+)?$/.exec(reference) ?? []
  return line ? { path, line: Number(line) } : { path }
}

/** Whether inline code names a file, as `src/app.ts:12` does and `response.status` does not. */
export function looksLikeFile(text: string): boolean {
  if (text.length > 300 || !/^[\p{L}\p{N}_.~/@+[\]:#-]+$/u.test(text) || text.includes('://')) return false
  const { path } = parseReference(text)
  return /[^./]\.[^./]+$/.test(path) && (EXTENSIONS.test(path) || path.includes('/'))
}
