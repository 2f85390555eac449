import { type Command, InvalidArgumentError } from 'commander';
import type { Cairn, Shard } from '../../../src/index.ts';
import { type Flags, wholeNumber } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

const MAX_ATTEMPTS = 1000;
const MAX_JOBS = 64;
const MAX_SECONDS = 86_400;
const DEFAULT_GRADING_SECONDS = 120;

function upTo(limit: number): (value: string) => number {
  return (value) => {
    if (wholeNumber(value) > limit) throw new InvalidArgumentError(`It can be at most ${limit}.`);
    return Number(value);
  };
}

function shard(value: string): Shard {
  const [, index = 0, count = 0] = (/^(\d+)\/(\d+)$/.exec(value) ?? []).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must be K/N, with K from 1 to N, such as 2/4.');
}

async function list(cairn: Cairn, { json }: Flags): Promise<void> {
  const { items: lessons, problems } = (await cairn.lessons()).list();
  const items = lessons.map(({ name: id, title, topics, task = null, source, folder }) => ({
    id,
    title,
    topics,
    task,
    source,
    path: folder,
  }));
  await printListing(
    {
      items,
      header: ['id', 'source', 'title', 'topics'],
      row: ({ id, source, title, topics }) => [id, source, title, topics.join(', ')],
      empty: 'No lessons.',
    },
    json,
  );
  for (const { path, reason } of problems)
    warn(`The lesson in ${path} cannot be loaded: ${reason.replace(/\.$/, '')}.`);
}

function withMakingFlags(command: Command): Command {
  return command
    .option('--setup <command>', 'installs dependencies (default: detected)')
    .option('--evaluate <command>', 'runs the tests; {tests} is those that changed (default: detected)')
    .option('--timeout <seconds>', 'the time limit of the tests', upTo(MAX_SECONDS), DEFAULT_GRADING_SECONDS)
    .option('--out <dir>', 'write here, and not among your own lessons')
    .option('--force', 'make a lesson again when it exists');
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('the lessons, and where each comes from')
    .action((_, sub: Command) =>
      withCairn(sub.optsWithGlobals<Flags>(), (cairn) => list(cairn, sub.optsWithGlobals<Flags>())),
    );
  command
    .command('run <ids...>')
    .description('try lessons with each -m model, in throw-away workspaces; needs --yes or --sandbox')
    .option('--attempts <n>', 'attempts for each lesson and model', upTo(MAX_ATTEMPTS), 1)
    .option('--jobs <n>', 'attempts at a time', upTo(MAX_JOBS), 4)
    .option('--timeout <seconds>', "the time limit of each attempt's turn", upTo(MAX_SECONDS), 900)
    .option('--shard <k/n>', 'run only the kth of n parts', shard)
    .option('--pass-at <k>', 'the k of pass@k (default: the number of attempts)', wholeNumber)
    .option('--report <file>', 'write the results, diffs and grader output to a .md or .html file')
    .option('--fresh', 'start again, even if the same run was interrupted')
    .addHelpText(
      'after',
      '\nAn id may end in *. Repeat a command to resume it; add --continue to try its errors again.',
    )
    .action(async (ids: string[], _, sub: Command) =>
      (await import('./run.ts')).runLessons(ids, sub.optsWithGlobals()),
    );
  withMakingFlags(command.command('from-commit <revisions...>'))
    .description('make a lesson of each commit whose tests fail before it and pass after it')
    .option('--jobs <n>', 'commits at a time (default: the cores, up to 4)', upTo(MAX_JOBS))
    .action(async (revisions: string[], _, sub: Command) =>
      (await import('./from-commit.ts')).makeLessons(revisions, sub.optsWithGlobals()),
    );
  withMakingFlags(command.command('from-session <session>'))
    .description('make a lesson of a session whose tests fail before its changes and pass after them')
    .action(async (id: string, _, sub: Command) =>
      (await import('./from-session.ts')).makeLesson(id, sub.optsWithGlobals()),
    );
  command
    .command('export <ids...>')
    .description('write each lesson as a Harbor task')
    .requiredOption('--out <dir>', 'gets a folder for each task')
    .option('--image <name>', "the container's base image (default: guessed from the lesson's commands)")
    .option('--force', 'replace a task that was exported earlier')
    .action(async (ids: string[], _, sub: Command) =>
      (await import('./export.ts')).exportLessons(ids, sub.optsWithGlobals()),
    );
}
