/** A value as people paste it, without the spaces and quotes around it. */
export const unquote = (typed: string): string => typed.trim().replace(/^(["'])(.*)\1$/s, '$2')
