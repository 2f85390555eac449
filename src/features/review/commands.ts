import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { FeatureContext } from '../context.ts';

interface Context extends CommandContext {
  feature: FeatureContext;
  sessionDiff(): Promise<FileDiff[]>;
}

const review: SlashCommand<Context> = {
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
    return { display: { kind: 'markdown', text } };
  },
};

const diff: SlashCommand<Context> = {
  name: 'diff',
  group: 'Going back',
  description: 'Show all that this session has changed',
  async run(_, context) {
    const files = await context.sessionDiff();
    if (files.length === 0) return { notice: 'This session has left no file changed.' };
    return { display: { kind: 'diff', files }, viewer: 'Changes in this session' };
  },
};

export const reviewCommands: SlashCommand<Context>[] = [diff, review];
