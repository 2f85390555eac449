import fs from 'node:fs';
import path from 'node:path';
import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { OUTCOMES } from '../../store/session-info.ts';
import { confirm } from '../command-input.ts';
import type { FeatureContext } from '../context.ts';
import type { ExportRequest } from './request.ts';

type Context = CommandContext & { feature: FeatureContext };

/** Each word is a format, an outcome, `all`, a lesson, a file or a session's id, in any order. */
async function readFilter(args: string, { feature }: Context): Promise<[ExportRequest, file?: string]> {
  const { FORMATS, lessonNames } = await import('./request.ts');
  const lessons = await lessonNames(feature.project);
  const request: Partial<ExportRequest> = {};
  let file: string | undefined;
  let filtered = false;
  for (const [, quoted, bare = ''] of args.matchAll(/"([^"]+)"|(\S+)/g)) {
    const word = quoted ?? bare;
    const format = FORMATS.find((name) => name === word.toLowerCase());
    const outcome = OUTCOMES.find((name) => name === word.toLowerCase());
    if (format) request.format = format;
    else if (!lessons.includes(word) && /[./]/.test(word)) file = word;
    else {
      filtered = true;
      if (outcome) request.outcomes = [...(request.outcomes ?? []), outcome];
      else if (lessons.includes(word)) request.lesson = word;
      else if (/^[\da-f]+$/.test(word)) request.id = word;
      else if (word !== 'all')
        throw new CairnError(
          `/export does not know "${word}". Give all, a session's id, an outcome (${OUTCOMES.join(', ')}), a lesson (${lessons.join(', ')}), a format (${FORMATS.join(', ')}) or a file.`,
        );
    }
  }
  const { session, options } = feature;
  const format =
    request.format ?? (['md', 'html'] as const).find((ending) => file?.endsWith(`.${ending}`)) ?? 'default';
  if (filtered || session.info.messageCount === 0) return [{ ...request, format }, file];
  if (options.save === false) throw new CairnError('This session is not saved, so it cannot be exported.');
  return [{ ...request, format, id: session.id }, file];
}

/** Any word with a dot names a file, so one that is no earlier export is replaced only with consent. */
async function destination(typed: string, context: Context): Promise<string> {
  const { checkDestination } = await import('./save-lines.ts');
  const file = context.feature.workspace.resolve(typed);
  checkDestination(typed, file, context.feature.project.paths);
  if (!file.endsWith('.jsonl') && fs.existsSync(file) && fs.statSync(file).isFile())
    await confirm(context, { title: `Replace ${typed} with the export?`, reason: '/undo cannot bring it back.' });
  return file;
}

export const exportCommand: SlashCommand<Context> = {
  name: 'export',
  group: 'Lessons',
  args: '[filter]',
  description: 'Export this session, or all of an outcome or lesson',
  async run(args, context) {
    const { signal } = context;
    const { project } = context.feature;
    if (project.storeError) throw project.storeError;
    const [[request, chosen], { isDocument }, { Export }, { saveLines }] = await Promise.all([
      readFilter(args, context),
      import('./request.ts'),
      import('./records.ts'),
      import('./save-lines.ts'),
    ]);
    const stamp = new Date().toISOString().replace(/\D/g, '');
    const file = chosen
      ? await destination(chosen, context)
      : path.join(
          project.paths.data,
          'exports',
          `${request.format}-${stamp}.${isDocument(request.format) ? request.format : 'jsonl'}`,
        );
    const job = await Export.open(project, request);
    await saveLines(file, job.lines(), signal);
    return { notice: job.tally(context.feature.workspace.relative(file)) };
  },
};
