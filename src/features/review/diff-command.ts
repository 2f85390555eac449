import type { CommandResult } from '../../protocol/command.ts';
import type { Display, FileDiff } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { confirm } from '../command-input.ts';
import { type ChangedFile, REVIEW_SCOPES, type ReviewFile, type ReviewHunk, type ReviewScope } from './api.ts';
import type { ReviewContext } from './command-context.ts';

const USAGE =
  'Use /diff [turn|session|branch], and after it one of: hunks, revert <file:line>, restore, comment <file:line> <text>, comments, send.';
const NOTHING: Record<ReviewScope, string> = {
  turn: 'The last turn has left no file changed.',
  session: 'This session has left no file changed.',
  branch: 'This branch has no changes.',
};

type Action = (scope: ReviewScope, rest: string, context: ReviewContext) => Promise<CommandResult>;

async function readAll(scope: ReviewScope, { review, signal }: ReviewContext): Promise<ReviewFile[]> {
  const files: ReviewFile[] = [];
  for (const file of (await (await review()).changes(scope)).files) {
    signal.throwIfAborted();
    files.push(await file.read());
  }
  return files;
}

/** With only the fields that a `diff` display has. */
function plainDiff({ path, status, from, note }: ReviewFile, hunks: ReviewHunk[]): FileDiff {
  const sum = (side: 'added' | 'removed'): number => hunks.reduce((total, hunk) => total + hunk[side], 0);
  const shown = hunks.flatMap(({ oldStart, newStart, lines }) =>
    lines.length > 0 ? { oldStart, newStart, lines } : [],
  );
  return { path, status, from, note, added: sum('added'), removed: sum('removed'), hunks: shown };
}

/** Splits `file:line` off the front. A name with spaces needs no quotes, since it is matched against the list. */
async function placeIn(
  scope: ReviewScope,
  text: string,
  context: ReviewContext,
): Promise<{ changed: ChangedFile; line?: number; rest: string }> {
  const { files } = await (await context.review()).changes(scope);
  const given = text.replace(/^\.\//, '');
  const [changed] = files
    .filter(({ path }) => given.startsWith(path) && /^(:\d+)?(\s|$)/.test(given.slice(path.length)))
    .sort((a, b) => b.path.length - a.path.length);
  if (!changed)
    throw new CairnError(
      text ? `"${text.split(/\s/)[0]}" names no changed file. /diff ${scope} hunks lists them.` : USAGE,
    );
  const [, line, rest = ''] = /^(?::(\d+))?\s*(.*)$/s.exec(given.slice(changed.path.length)) ?? [];
  return { changed, line: line === undefined ? undefined : Number(line), rest };
}

const show: Action = async (scope, _, context) => {
  if (context.interactive) {
    const review = await context.review();
    const empty = scope === 'session' && (await review.changes(scope)).files.length + review.remarks().length === 0;
    return empty ? { notice: `${NOTHING.session} /diff branch reviews the git branch.` } : { review: scope };
  }
  const files =
    scope === 'session'
      ? await context.sessionDiff()
      : (await readAll(scope, context)).map((file) => plainDiff(file, file.hunks));
  const viewer = `Changes in this ${scope}`;
  return files.length > 0 ? { display: { kind: 'diff', files }, viewer } : { notice: NOTHING[scope] };
};

const hunks: Action = async (scope, _, context) => {
  const rows = (await readAll(scope, context)).flatMap(({ path, hunks, seen }) =>
    hunks.map(({ line, added, removed, within = '', origins, fresh }) => [
      `${path}:${line}`,
      `+${added} −${removed}`,
      seen ? 'seen' : fresh ? 'new' : '',
      within,
      origins.map(({ step, prompt }) => `step ${step}, ${prompt}`).join('; '),
    ]),
  );
  return rows.length > 0 ? { display: { kind: 'table', rows } } : { notice: NOTHING[scope] };
};

const revert: Action = async (scope, text, context) => {
  const { changed, line, rest } = await placeIn(scope, text, context);
  if (rest) throw new CairnError(USAGE);
  const file = await changed.read();
  const holds = ({ newStart, lines, line: first }: ReviewHunk, at: number): boolean =>
    at === first || (at >= newStart && at < newStart + lines.filter((one) => !one.startsWith('-')).length);
  const [hunk, other] = file.hunks.filter((one) => line === undefined || holds(one, line));
  const places = file.hunks.map((one) => `${file.path}:${one.line}`).join(', ');
  if (!hunk || other) throw new CairnError(places ? `Name one hunk: ${places}.` : `${file.path} no longer differs.`);
  if (hunk.refusal) throw new CairnError(`${hunk.refusal} Nothing was changed.`);
  const preview: Display = { kind: 'diff', files: [plainDiff(file, [hunk])] };
  try {
    await confirm(context, { title: 'Take this change back?', preview });
  } catch (error) {
    if (context.interactive || !(error instanceof CairnError)) throw error;
    return { display: preview, notice: error.message, failed: true };
  }
  await changed.takeBack(hunk.id);
  return { notice: `Took back ${file.path}:${hunk.line}. /diff restore brings it back.` };
};

const restore: Action = async (_scope, _, context) => ({
  notice: `Restored the hunk in ${await (await context.review()).restore()}.`,
});

const comment: Action = async (scope, text, context) => {
  if (!context.interactive && context.feature.session.info.messageCount === 0)
    throw new CairnError('There is no session to keep the comment in. Add -c or -r <id>.');
  const { changed, line = 0, rest } = await placeIn(scope, text, context);
  const file = await changed.read();
  (await context.review()).comment(file, { line, removed: line > 0 && file.status === 'deleted' }, rest);
  return { notice: rest ? 'Noted. /diff send sends the comments as one prompt.' : 'That line has no comment now.' };
};

const comments: Action = async (_scope, _, context) => {
  const rows = (await context.review())
    .remarks()
    .map(({ path, line, kind, text }) => [line ? `${path}:${line}` : path, kind, text]);
  return rows.length > 0 ? { display: { kind: 'table', rows } } : { notice: 'There are no comments or findings.' };
};

const send: Action = async (_scope, _, context) => ({
  input: { type: 'prompt', message: (await context.review()).commentsAsPrompt() },
});

const ACTIONS = new Map(Object.entries({ '': show, hunks, revert, restore, comment, comments, send }));

export function runDiff(args: string, context: ReviewContext): Promise<CommandResult> {
  const scope = REVIEW_SCOPES.find((one) => args.split(/\s/, 1)[0] === one);
  const [, name = '', rest = ''] = /^\s*(\S*)\s*(.*)$/s.exec(args.slice(scope?.length)) ?? [];
  const action = ACTIONS.get(name);
  if (!action || (rest && action !== revert && action !== comment)) throw new CairnError(USAGE);
  return action(scope ?? 'session', rest, context);
}
