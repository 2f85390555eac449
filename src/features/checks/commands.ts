import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import { receiptItems } from '../../protocol/verdicts/receipt.ts';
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

const prove: SlashCommand<Context> = {
  name: 'prove',
  group: 'Working',
  description: "Run this session's changed tests with its other changes, and without",
  idleOnly: true,
  activity: 'checking',
  async run(_, context) {
    const checker = await context.checker();
    checker.reset();
    const proof = await checker.prove(0, context);
    if (!proof)
      return {
        notice: 'There is nothing to prove: this session has not changed both tests and other code.',
        failed: true,
      };
    context.record({ type: 'proof', ...proof });
    const editedTests = await checker.editedTests(0);
    if (editedTests.length) context.record({ type: 'receipt', checks: [], proof, editedTests });
    if (proof.verdict === 'failing')
      context.note('proof', `The user ran the changed tests.\n\n$ ${proof.command}\n${proof.output}`);
    const lines = receiptItems({ type: 'proof', ...proof }).flatMap(({ text, reason = [], output = [] }) =>
      [text, reason, output].flat(),
    );
    const display = context.interactive ? undefined : ({ kind: 'output', text: lines.join('\n') } as const);
    return { display, failed: proof.verdict !== 'proved' && proof.verdict !== 'weak' };
  },
};

const bisect: SlashCommand<Context> = {
  name: 'bisect',
  group: 'Going back',
  args: '<command>',
  description: 'Find the step that made a command fail',
  idleOnly: true,
  activity: 'checking',
  async run(command, context) {
    const checker = await context.checker();
    checker.reset();
    const result = await checker.bisect(command, context);
    return context.interactive ? result : { ...result, draft: undefined };
  },
};

export const checkCommands: SlashCommand<Context>[] = [check, prove, bisect];
