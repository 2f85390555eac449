import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import type { FeatureContext } from '../context.ts';
import { allPassed, describeResults, displayResults, hasFailed } from './check.ts';
import type { Checker } from './checker.ts';

interface Context extends CommandContext {
  feature: FeatureContext;
  checker(): Promise<Checker>;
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

export const checkCommands: SlashCommand<Context>[] = [check];
