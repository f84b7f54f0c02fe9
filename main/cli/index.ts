#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8'
import { InvalidArgumentError, program } from 'commander'
import { VERSION } from '../support/version'

// V8 would grow the young generation to 48 MB during one large read, and keep it.
setFlagsFromString('--semi-space-growth-factor=1')

function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text)
  throw new InvalidArgumentError('A port is a number from 0 to 65535.')
}

program.name('claude-proxy').description('Run Claude Code in tmux and drive it from anywhere').version(VERSION)

// Each command loads its own code, so that --help and --version stay instant.
program
  .command('start')
  .description('run the core and the local API without the desktop app')
  .option('-p, --port <port>', 'the port of the local API (default: 8003)', parsePort)
  .option('-H, --hostname <hostname>', 'the address to listen on (default: 127.0.0.1)')
  .option('--no-token', 'let requests in without a token (loopback only)')
  .action(async (options) => (await import('./start')).start(options))

program
  .command('open')
  .usage('[folder] [-- claude arguments]')
  .showHelpAfterError("Claude's own arguments go after --, as in: claude-proxy open -- --resume")
  .description('start Claude in a new window and show it in this terminal')
  .argument('[folder]', 'the project (default: this folder)')
  .argument('[arguments...]', 'passed on to claude, after --')
  .action(async (_folder, _rest, _options, command) => {
    const dashes = process.argv.indexOf('--')
    const args = dashes < 0 ? [] : process.argv.slice(dashes + 1)
    const [folder = '.', ...extra] = command.args.slice(0, command.args.length - args.length)
    if (extra.length > 0) command.error(`error: unexpected argument '${extra[0]}'`)
    await (await import('./windows')).open(folder, args)
  })

program
  .command('ls')
  .description('list the windows, and the sessions running elsewhere')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./windows')).list(options))

program
  .command('attach')
  .description('show a window in this terminal')
  .argument('[window]', "its id, the start of its id, or its name (default: this folder's, or the only one)")
  .action(async (window) => (await import('./windows')).attach(window))

program
  .command('connect')
  .description('connect to a hub or another backend')
  .argument('[connection]', "a hub's connection string, or - to read it from standard input (default: the saved one)")
  .action(async (connection) => (await import('./setup')).connect(connection))

program
  .command('disconnect')
  .description('drop the link to the backend until the next connect')
  .action(async () => (await import('./setup')).disconnect())

program
  .command('doctor')
  .description('check tmux, claude, curl, hooks, transcripts, the backend and the port')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./setup')).doctor(options))

const hook = program.command('hook').description('let sessions started in other terminals be answered from afar')
hook
  .command('install')
  .description("add our hooks to Claude Code's settings.json")
  .action(async () => (await import('./setup')).setHooks(true))
hook
  .command('uninstall')
  .description('take them out again')
  .action(async () => (await import('./setup')).setHooks(false))

program
  .command('token')
  .description("print the local API's token")
  .option('--link', 'print a one-time link that signs a browser in')
  .action(async (options) => (await import('./token')).token(options))

program
  .command('hub')
  .description('run a backend of your own, to reach every machine from a phone')
  .option('-p, --port <port>', 'the port to listen on', parsePort, 8004)
  .option('-H, --hostname <hostname>', 'the address to listen on', '127.0.0.1')
  .action(async (options) => (await import('./hub')).hub(options))
  .command('token')
  .description("print the hub's token")
  .option('--link', 'print a one-time sign-in link for a browser instead')
  .action(async (options) => (await import('./hub')).hubToken(options))

program.parseAsync().catch((error) => {
  console.error(`claude-proxy: ${error instanceof Error ? error.message : error}`)
  process.exit(1)
})
