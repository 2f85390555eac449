import { plural, shorten } from '../../protocol/wording.ts';

const MAX_LISTED = 10;
const MAX_MESSAGE_LENGTH = 400;
const MAX_SOURCE_LENGTH = 160;

export interface Problem {
  /** Both from 1. */
  line: number;
  column: number;
  message: string;
  /** The text of its line, by which it is known again once lines have moved. */
  source: string;
}

/** Makes problems at places in one text, counted from 0. */
export function problemsIn(text: string): (row: number, column: number, message: string) => Problem {
  let lines: string[] | undefined;
  return (row, column, message) => {
    lines ??= text.split('\n');
    return { line: row + 1, column: column + 1, message, source: lines[row]?.trim() ?? '' };
  };
}

/** From the surest sign that two problems are the same one, to the least. Messages can quote line numbers. */
const IDENTITIES: Array<(problem: Problem) => string> = [
  ({ message, source }) => `${message}\n${source}`,
  ({ message, source }) => `${message.replace(/\bline \d+|:\d+/g, '')}\n${source}`,
  ({ message }) => message,
];

/** The problems of `now` that are left when each of `old` has claimed one, wherever its line has gone. */
export function newProblems(old: readonly Problem[], now: readonly Problem[]): Problem[] {
  let [unclaimed, fresh] = [[...old], [...now]];
  for (const identity of IDENTITIES) {
    const waiting = new Map<string, Problem[]>();
    for (const problem of unclaimed) {
      const alike = waiting.get(identity(problem)) ?? [];
      alike.push(problem);
      waiting.set(identity(problem), alike);
    }
    fresh = fresh.filter((problem) => !waiting.get(identity(problem))?.shift());
    unclaimed = [...waiting.values()].flat();
  }
  return fresh;
}

/** The first few, by the file's name, as a compiler would list them. */
export function listProblems(byName: Iterable<[string, Problem[]]>): string {
  const all = [...byName].flatMap(([name, problems]) => problems.map((problem) => ({ name, ...problem })));
  const lines = all
    .slice(0, MAX_LISTED)
    .flatMap(({ name, line, column, message, source }) => [
      `${name}:${line}:${column}: ${shorten(message.replace(/\s+/g, ' '), MAX_MESSAGE_LENGTH)}`,
      ...(source ? [`    ${shorten(source, MAX_SOURCE_LENGTH)}`] : []),
    ]);
  const rest = all.length - MAX_LISTED;
  return [...lines, ...(rest > 0 ? [`[${plural(rest, 'more error')} not shown.]`] : [])].join('\n');
}
