import type { CommandContext, CommandResult } from '../../protocol/command.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Confirmation } from '../../protocol/questions.ts';
import type { ImportHost } from './host.ts';
import { importFiles, survey } from './imports.ts';
import { type ImportItem, isLeftOut } from './item.ts';
import { markNamed, notYetNamed } from './news.ts';
import { linesOf, noticeOf, summaryOf } from './report.ts';
import { importSessions } from './sessions/import-sessions.ts';

const MARKS: Partial<Record<ImportItem['status'], string>> = { waiting: '+', 'in use': '✓' };

function tableOf(items: ImportItem[]): Display {
  return { kind: 'table', rows: linesOf(items).map(({ status, label, text }) => [MARKS[status] ?? '✗', label, text]) };
}

function questionFor(items: ImportItem[]): Confirmation {
  const scopes = new Set(items.filter(({ status }) => status === 'waiting').map(({ scope }) => scope));
  const lost = items.some(({ status }) => !MARKS[status]);
  const both = [
    { key: 'y', label: "Yes, this project's" },
    { key: 'a', label: 'Yes, and mine for every project' },
  ];
  return {
    kind: 'confirm',
    title: 'Bring these over from other agents?',
    preview: tableOf(items),
    reason: `+ will be copied${lost ? ', and ✗ cannot be' : ''}. The originals stay as they are.`,
    variants: scopes.size > 1 ? both : scopes.has('user') ? [{ key: 'y', label: 'Yes, for every project' }] : undefined,
  };
}

async function bringOver(
  host: ImportHost,
  user: boolean,
  signal: AbortSignal,
): Promise<CommandResult & { notice: string }> {
  const items = await importFiles(host, { user, leaveRead: true });
  const problems = items.filter(({ status }) => status === 'failed').map(({ reason }) => reason);
  const sessions = await importSessions(host.project, signal).catch((error: unknown) => {
    problems.push(messageOf(error));
    return [];
  });
  for (const { status, file, reason } of sessions)
    if (status === 'skipped') problems.push(`Skipped ${file}. ${reason}`);
  const summary = summaryOf(items, sessions.filter(({ status }) => status === 'added' || status === 'updated').length);
  return { notice: [summary, ...new Set(problems)].join(' '), failed: items.some(({ status }) => status === 'failed') };
}

/** `onlyNew` is for a start: it says nothing unless there is something that the screen has not shown before. */
export async function offerImport(
  host: ImportHost,
  onlyNew: boolean,
  { ask, signal }: CommandContext,
): Promise<CommandResult> {
  const { project } = host;
  const items = await survey(host, onlyNew);
  const news = onlyNew ? notYetNamed(project, 'screen', items) : items.filter(isLeftOut);
  if (!news.some(({ status }) => status === 'waiting')) {
    markNamed(project, 'screen', items);
    if (onlyNew) return { notice: noticeOf(news) };
    return {
      display: linesOf(items).length ? tableOf(items) : undefined,
      notice: 'Nothing is waiting to be imported.',
    };
  }
  const question = questionFor(items);
  const answer = await ask(question);
  signal.throwIfAborted();
  if (answer.choice === 'no' && answer.unattended) throw new CairnError('Nothing was imported: add --yes to confirm.');
  markNamed(project, 'screen', items);
  if (answer.choice !== 'yes') return { notice: 'Nothing was imported. /import offers it again.' };
  const result = await bringOver(host, answer.variant === 'a' || question.variants?.length === 1, signal);
  // In mid-session, settings that have just lost their trust must not stop applying.
  if (!onlyNew) return { ...result, notice: `${result.notice} Rules, hooks and servers apply from the next start.` };
  project.reloadImported();
  return result;
}

/** Names, once, what a headless run goes without. */
export async function headlessNotice(host: ImportHost): Promise<string | undefined> {
  const items = await survey(host, true);
  const news = notYetNamed(host.project, 'headless', items);
  markNamed(host.project, 'headless', items);
  return noticeOf(news);
}
