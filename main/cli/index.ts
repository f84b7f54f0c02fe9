#!/usr/bin/env node
import { InvalidArgumentError, program } from 'commander'
import { VERSION } from '../support/version'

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
  .command('token')
  .description("print the local API's token")
  .action(async () => (await import('./token')).token())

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
