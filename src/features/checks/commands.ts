import type { SlashCommand } from '../../protocol/command.ts';
import { allPassed, describeResults, displayResults, hasFailed } from './check.ts';

const check: SlashCommand = {
  name: 'check',
  group: 'Working',
  args: '[names]',
  description: "Run the project's checks: typecheck, build, lint, test",
  idleOnly: true,
  async run(args, context) {
    const { agent, features } = context.conversation;
    const turn = agent.errand(context);
    const results = await features.checks.run(args.split(/[\s,]+/).filter(Boolean), turn);
    if (results.some(hasFailed))
      turn.note('checks', `The user ran the project's checks.\n\n${describeResults(results)}`);
    return { display: displayResults(results), failed: !allPassed(results) };
  },
};

const review: SlashCommand = {
  name: 'review',
  group: 'Working',
  description: "Have the model review this session's changes afresh",
  idleOnly: true,
  async run(_, context) {
    const { agent, choice, features, gate } = context.conversation;
    const files = await features.undo.sessionDiff();
    if (files.length === 0) return { notice: 'This session has left no file changed, so there is nothing to review.' };
    const { reviewDiff } = await import('./review.ts');
    const turn = agent.errand(context);
    const secrets = context.app.providers.secrets();
    const text = await reviewDiff({ files, model: choice.model, canRead: gate.canRead, secrets }, turn);
    turn.note('review', `The user had this session's diff reviewed in a fresh context.\n\n${text}`);
    return { display: { kind: 'markdown', text } };
  },
};

export const checkCommands: SlashCommand[] = [check, review];
