import { basename } from 'node:path';
import { type Command, parse, type SyntaxNode } from 'unbash';

/** Run the command that follows, and exit as it does. */
const LAUNCHER =
  /^(env( \w+=\S*)*|time( -p)?|nice|exec|g?timeout [\d.]+[smh]?|(npx|pnpx|bunx)( -y| --yes| --no-install)?|(npm|pnpm|yarn|bundle) exec( --)?|(uv|poetry|pipenv|pdm|hatch) run|(python[\d.]*|coverage run) -m) /;

const RUNNERS =
  /^((pnpm|yarn|bun) (run )?)?(vitest|jest|mocha|ava|playwright test)( |$)|^(pytest|py\.test|unittest|tox|nox|rspec|phpunit|ctest|bats)( |$)/;
const SCRIPTS = /^(npm|pnpm|yarn|bun)( -s| --silent| -r)? (run |run-script )?(t|tests?(:\S+)?)( |$)/;
const SUBCOMMANDS =
  /^(cargo( \+\S+)? (test|nextest run)|(go|deno|dotnet|mix|swift|flutter|dart|rake|rails|just|(mvn|gradle)w?) test|make( -[sj]\d*)* (tests?|check)|(node|tsx)( -\S+| tsx)* --test)( |$)/;
const TEST_COMMANDS = [RUNNERS, SCRIPTS, SUBCOMMANDS];

const EVERYTHING = /^(run|discover|\.|\.\/\.\.\.|(\.\/)?(tests?|spec)\/?)$/;
const FILTER =
  /^--(lib|bins|doc|lf|last-failed|changed|onlyChanged|test-only)$|^-(run|-?\S*(pattern|grep|filter|ignore|deselect|exclude|project)\S*|-workspace)=/i;

/** With one of these a runner exits 0 having run nothing, or never exits. */
const RUNS_NOTHING =
  / (-h|-{1,2}help|--version|-{1,2}list(Tests|-tests)?|--co|--collect-only|--no-run|--dry-run|--watch(All)?|--if-present)( |$)/;

/**
 * Whether a command line's exit status is that of a recognised test command itself: never one seen through a pipe,
 * `||`, `;`, `&` or `!`. In an `&&` chain every other part must be a test too, or a `cd` or an `export`, because the
 * failure of any other part (`npm ci && npm test`) could not be told from the tests'. A `cd` that fails does count as
 * failed tests.
 */
export async function isTestRun(command: string): Promise<boolean> {
  const parts = chainOf(parse(command));
  return parts?.some(isTest) === true && parts.every((part) => isTest(part) || isPreparation(part));
}

/** Whether a program and its arguments are those of a test command. */
export function runsTests(argv: string[]): boolean {
  const line = launched(argv);
  return TEST_COMMANDS.some((pattern) => pattern.test(line)) && !RUNS_NOTHING.test(line);
}

/** Whether a test command surely picks no files or tests. A flag's separate value is taken for a pick. */
export function runsEveryTest(argv: string[]): boolean {
  const line = launched(argv);
  const start = TEST_COMMANDS.map((pattern) => pattern.exec(line)?.[0]).find(Boolean) ?? '';
  const words = line.slice(start.length).split(' ').filter(Boolean);
  const picks = (word: string): boolean => (word.startsWith('-') ? FILTER.test(word) : !EVERYTHING.test(word));
  return !start.includes(':') && !words.some(picks);
}

function launched([program = '', ...args]: string[]): string {
  const line = [basename(program), ...args].join(' ');
  const launcher = LAUNCHER.exec(line);
  return launcher ? launched(line.slice(launcher[0].length).split(' ')) : line;
}

function isTest({ name, args }: Command): boolean {
  return runsTests([name?.value ?? '', ...args.map((word) => (word.type === 'Word' ? word.value : word.text))]);
}

function isPreparation({ name }: Command): boolean {
  return name?.value === 'cd' || name?.value === 'export';
}

/** The commands of a line that is joined by nothing but `&&`. */
function chainOf(node: SyntaxNode): Command[] | undefined {
  switch (node.type) {
    case 'Command':
      return [node];
    case 'Script':
      return node.errors?.length ? undefined : sole(node.commands);
    case 'CompoundList':
      return sole(node.commands);
    case 'Statement':
      return node.background ? undefined : chainOf(node.command);
    case 'Subshell':
    case 'BraceGroup':
      return chainOf(node.body);
    case 'Redirected':
      return chainOf(node.command);
    case 'Pipeline':
      return node.prefixes.some((prefix) => prefix.type === 'Negation') ? undefined : sole(node.commands);
    case 'AndOr': {
      const chains = node.commands.map(chainOf);
      const whole =
        node.operators.every((operator) => operator === '&&') && chains.every((chain) => chain !== undefined);
      return whole ? chains.flat() : undefined;
    }
    default:
      return undefined;
  }
}

function sole([first, ...others]: readonly SyntaxNode[]): Command[] | undefined {
  return first && others.length === 0 ? chainOf(first) : undefined;
}
