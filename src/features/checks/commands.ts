import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { FeatureContext } from '../context.ts';
import { allPassed, describeResults, displayResults, hasFailed } from './check.ts';
import type { Checker } from './checker.ts';

interface Context extends CommandContext {
  feature: FeatureContext;
  checker(): Promise<Checker>;
  sessionDiff(): Promise<FileDiff[]>;
}

const check: SlashCommand<Context> = {
  name: 'check',
  group: 'Working',
  args: '[names]',
  description: "Run the project's checks: typecheck, build, lint, test",
  idleOnly: true,
  activity: 'checking',
  async run(args, context) {
    const checker = await context.checker();
    checker.reset();
    const results = await checker.runNamed(args.split(/[\s,]+/).filter(Boolean), context);
    if (results.some(hasFailed))
      context.note('checks', `The user ran the project's checks.\n\n${describeResults(results)}`);
    return { display: displayResults(results), failed: !allPassed(results) };
  },
};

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
    const { reviewDiff } = await import('./review.ts');
    const text = await reviewDiff({ files, model: model(), canRead: gate.canRead }, context);
    context.note('review', `The user had this session's diff reviewed in a fresh context.\n\n${text}`);
    return { display: { kind: 'markdown', text } };
  },
};

export const checkCommands: SlashCommand<Context>[] = [check, review];
