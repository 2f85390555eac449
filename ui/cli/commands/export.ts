import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Cairn, type ExportFormat, OUTCOMES, type Outcome } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { startFolder } from '../npm-start.ts';
import { namedSession, withStore } from '../open.ts';
import { warn } from '../output.ts';
import { untilSignal } from '../signals.ts';

type ExportFlags = Flags & { all?: boolean; outcome?: Outcome[]; format: ExportFormat; out?: string };

const FORMATS: ExportFormat[] = ['default', 'sft', 'trl', 'dpo', 'atif', 'md', 'html'];

function outcomes(value: string, earlier: Outcome[] = []): Outcome[] {
  const given = value.split(',').map((word) => OUTCOMES.find((outcome) => outcome === word.trim().toLowerCase()));
  if (given.every((outcome) => outcome !== undefined)) return [...earlier, ...given];
  throw new InvalidArgumentError(`The outcomes are: ${OUTCOMES.join(', ')}.`);
}

async function run(cairn: Cairn, id: string | undefined, flags: ExportFlags): Promise<void> {
  const { all, outcome, format, lesson } = flags;
  const job = await cairn.export({
    id: id ?? namedSession(cairn, flags),
    all,
    outcomes: outcome,
    format,
    lesson,
  });
  const out = flags.out === '-' ? undefined : flags.out;
  if (out === undefined) {
    for (const line of job.lines()) if (!process.stdout.write(line)) await once(process.stdout, 'drain');
  } else {
    await untilSignal((signal) => job.save(out, { cwd: startFolder(process.env), signal }));
  }
  warn(job.tally(out));
}

export function define(command: Command): void {
  command
    .argument('[id]', "one session; without it, all of this project's")
    .option('--all', "every project's sessions")
    .option('--outcome <labels>', `only these: ${OUTCOMES.join(', ')}`, outcomes)
    .option('--lesson <id>', 'only the sessions of this lesson')
    .addOption(
      new Option('--format <format>', 'the shape of each record; md and html are for reading')
        .choices(FORMATS)
        .default('default'),
    )
    .option('-o, --out <path>', 'write this file in place of stdout')
    .action((id: string | undefined) => {
      const flags = command.optsWithGlobals<ExportFlags>();
      return withStore(flags, (cairn) => run(cairn, id, flags));
    });
}
