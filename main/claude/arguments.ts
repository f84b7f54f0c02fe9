const SWITCHES =
  /^(-c|-p|--(continue|print|fork-session|verbose|bare|brief|chrome|ide|restricted|safe-mode|strict-mcp-config|ax-screen-reader|(allow|dangerously|disable|no|exclude|include)-.+))$/
const LISTS = /^--(add-dir|(dis)?allowed-?[tT]ools|tools|mcp-config|betas|file)$/
const PICKS_SESSION = /^(-c|-r|--(continue|resume|session-id|fork-session|from-pr|teleport))$/
const FIRST_LAUNCH_ONLY = /^(-w|--(worktree|file))$/

interface Option {
  /** Empty for the prompt. */
  flag: string
  values: string[]
  /** As they were given. */
  words: string[]
}

function parse(args: string[]): Option[] {
  const options: Option[] = []
  for (const [position, arg] of args.entries()) {
    const last = options.at(-1)
    const takesMore = last?.flag && !SWITCHES.test(last.flag) && (last.values.length === 0 || LISTS.test(last.flag))
    const [, flag, value] = /^(--?[a-zA-Z][\w-]*)(?:=(.*))?$/s.exec(arg) ?? []
    if (arg === '--') return [...options, { flag: '', values: [], words: args.slice(position) }]
    if (flag) options.push({ flag, values: value === undefined ? [] : [value], words: [arg] })
    else if (takesMore) {
      last.values.push(arg)
      last.words.push(arg)
    } else options.push({ flag: '', values: [], words: [arg] })
  }
  return options
}

const join = (options: Option[]) =>
  options.flatMap(({ flag, values }) =>
    values.length === 1 && flag.startsWith('--') ? `${flag}=${values[0]}` : [flag, ...values],
  )

/** What we need to know of the arguments that a caller passes on to `claude`. */
export function readArguments(args: string[]) {
  const options = parse(args)
  const valueFor = (...flags: string[]) => options.findLast(({ flag }) => flags.includes(flag))?.values[0]
  const resumed = valueFor('-r', '--resume')
  const isFork = options.some(({ flag }) => flag === '--fork-session')
  return {
    /** Without `--settings`, which is merged into ours. */
    args: options.flatMap(({ flag, words }) => (flag === '--settings' ? [] : words)),
    settings: valueFor('--settings'),
    picksSession: options.some(({ flag }) => PICKS_SESSION.test(flag)),
    resumes: !isFork && resumed && /^[\da-f-]{36}$/i.test(resumed) ? resumed : undefined,
    /** For a revival: a prompt must not be sent again, and restrictions must still hold. */
    lasting: join(options.filter(({ flag }) => flag && !PICKS_SESSION.test(flag) && !FIRST_LAUNCH_ONLY.test(flag))),
  }
}
