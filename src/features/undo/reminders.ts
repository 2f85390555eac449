import * as z from 'zod';
import { plural, someOf } from '../../protocol/wording.ts';
import type { FeatureContext } from '../context.ts';
import type { Checkpoints } from './checkpoints.ts';
import { RecordedFiles } from './recorded-files.ts';
import rewoundNote from './rewound.md';
import { savedSessions } from './store/saved-sessions.ts';

const MOST_TOLD = 100;
const TOLD_KEY = 'undo.rewound';

/** For a summary of the conversation: what the session has left changed. */
export async function describeChanged(checkpoints: Checkpoints): Promise<string | undefined> {
  const { files } = await new RecordedFiles(checkpoints).changed('session');
  const names = files.map(({ path, status, from }) => `${path} (${status}${from ? ` from ${from}` : ''})`);
  if (files.length === 0) return undefined;
  return `This session has changed ${plural(files.length, 'file')}: ${someOf(names, { most: MOST_TOLD })}`;
}

/** Tells the model, once, of the files that its forks have taken back. Resolves to what the user should be told. */
export async function tellOfRewinds(
  checkpoints: Checkpoints,
  { project, session, note }: Pick<FeatureContext, 'project' | 'session' | 'note'>,
): Promise<string | undefined> {
  const { forksOf, lineageOf } = savedSessions(project.db);
  const descendants = (id: string): string[] => forksOf(id).flatMap((fork) => [fork, ...descendants(fork)]);
  const reversals = descendants(session.id).flatMap((fork) => {
    const born = lineageOf(fork)?.createdAt ?? 0;
    return checkpoints.sessionStore.log.steps(fork).filter(({ kind, time }) => kind !== 'call' && time >= born);
  });
  const told = session.get(TOLD_KEY, z.number()) ?? 0;
  const news = reversals.filter(({ time }) => time > told);
  if (news.length === 0) return undefined;
  const paths = new Set(news.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const names = await new RecordedFiles(checkpoints).drifted([...paths]);
  session.set(TOLD_KEY, Math.max(...news.map(({ time }) => time)));
  if (names.length === 0) return undefined;
  note('undo', `${rewoundNote.trim()}\nFiles: ${someOf(names, { most: MOST_TOLD })}`);
  return `A fork has taken back files of this session: ${someOf(names)}. The model has been told. /redo in the fork brings them back.`;
}
