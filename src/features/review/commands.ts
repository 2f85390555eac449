import type { SlashCommand } from '../../protocol/command.ts';
import { plural } from '../../protocol/wording.ts';
import type { ReviewContext } from './command-context.ts';

const diff: SlashCommand<ReviewContext> = {
  name: 'diff',
  group: 'Going back',
  args: '[turn|branch]',
  description: 'Review what has changed: take back hunks, comment on lines',
  run: async (args, context) => (await import('./diff-command.ts')).runDiff(args, context),
};

const review: SlashCommand<ReviewContext> = {
  name: 'review',
  group: 'Working',
  description: "Have the model review this session's changes afresh",
  idleOnly: true,
  activity: 'checking',
  async run(_, context) {
    const { model, gate } = context.feature;
    const files = await context.sessionDiff();
    if (files.length === 0) return { notice: 'This session has left no file changed, so there is nothing to review.' };
    const { reviewDiff } = await import('./model-review.ts');
    const text = await reviewDiff({ files, model: model(), canRead: gate.canRead }, context);
    context.note('review', `The user had this session's diff reviewed in a fresh context.\n\n${text}`);
    const pinned = (await context.review()).pinFindings(text, files);
    const notice = pinned > 0 && context.interactive ? `/diff shows ${plural(pinned, 'finding')} in place.` : undefined;
    return { display: { kind: 'markdown', text }, notice };
  },
};

export const reviewCommands: SlashCommand<ReviewContext>[] = [diff, review];
