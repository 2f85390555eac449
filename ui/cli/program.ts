import type { Command } from 'commander';
import { type Flags, rootCommand } from './flags.ts';
import { SUBCOMMANDS } from './subcommands.ts';

/** The subcommand that the first word names, unless `-p` or `--` makes that word part of a prompt. */
function subcommandIn(args: string[]): string | undefined {
  const probe = rootCommand();
  const { operands } = probe.parseOptions(args.includes('--') ? args.slice(0, args.indexOf('--')) : args);
  const [word = ''] = operands;
  return !probe.opts<Flags>().print && Object.hasOwn(SUBCOMMANDS, word) ? word : undefined;
}

/** Words left over after a subcommand were most likely meant as a prompt. */
function suggestQuotes(command: Command, args: string[]): void {
  const prompt = args.filter((word) => !word.startsWith('-')).join(' ');
  command.configureOutput({
    outputError(text, write) {
      write(text.replace(/^error:/, 'cairn:'));
      if (/too many arguments|unknown command/.test(text))
        write(`To send that as a prompt, put it in quotes: cairn "${prompt}"\n`);
    },
  });
  // Words that name no subcommand land on `list`. Any other was asked for by name, and its words may be secret.
  for (const inner of command.commands) if (inner.name() === 'list') suggestQuotes(inner, args);
}

/** The command with the named subcommands in full, and the others as their summaries. */
async function buildProgram(names: string[]): Promise<Command> {
  const root = rootCommand().helpCommand(false);
  for (const [name, { summary, load }] of Object.entries(SUBCOMMANDS)) {
    const command = root.command(name).description(summary);
    if (names.includes(name)) (await load()).define(command, () => buildProgram(Object.keys(SUBCOMMANDS)));
  }
  return root;
}

/** Tells `onUse` what kind of run this is, and resolves to its exit status. */
export async function runProgram(
  args: string[],
  onUse: (use: 'subcommand' | 'headless' | 'screen') => void,
): Promise<number> {
  const name = subcommandIn(args);
  if (name) {
    onUse('subcommand');
    (await import('./output.ts')).sayConsoleWarningsOnce();
    const program = await buildProgram([name]);
    for (const command of program.commands) suggestQuotes(command, args);
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0);
  }
  const root = rootCommand().argument('[prompt...]');
  root.configureOutput({
    outputError(text, write) {
      write(text.replace(/^error:/, 'cairn:'));
      if (/unknown option/.test(text)) write('To send a prompt that starts with a dash, put -- before it.\n');
    },
  });
  const flagsEnd = args.includes('--') ? args.indexOf('--') : args.length;
  if (args.slice(0, flagsEnd).some((word) => word === '-h' || word === '--help')) (await buildProgram([])).help();
  root.parse(args, { from: 'user' });
  const flags = root.opts<Flags>();
  // In `cairn -w "fix the login"` the words are a prompt: no name has a space, or starts a slash command.
  if (typeof flags.worktree === 'string' && /\s|^\//.test(flags.worktree)) {
    root.args.unshift(flags.worktree);
    flags.worktree = true;
  }
  const prompt = root.args.join(' ');
  const prints = flags.print || flags.json || flags.trace || flags.fromTrace || flags.showContext || flags.showPrefs;
  const headless = prints || !process.stdout.isTTY;
  onUse(headless ? 'headless' : 'screen');
  if (headless) return (await import('./headless/headless.ts')).runHeadless(prompt, flags);
  return (await import('./interactive.ts')).runInteractive(prompt, flags);
}
