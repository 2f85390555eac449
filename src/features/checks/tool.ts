import * as z from 'zod';
import type { CheckResult } from '../../protocol/events.ts';
import { defineTool, type Tool, type ToolContext } from '../../protocol/tool.ts';
import { allPassed, CHECK_KINDS, describeResults, displayResults } from './check.ts';

export function validateTool(runChecks: (names: string[], context: ToolContext) => Promise<CheckResult[]>): Tool {
  return defineTool({
    name: 'validate',
    kind: 'execute',
    description: "Run the project's own checks; all unless named.",
    input: z.object({ checks: z.array(z.enum(CHECK_KINDS)).optional() }),
    repair: ({ check, checks = check }) => ({
      checks: typeof checks === 'string' ? (checks.match(/\w+/g) ?? []) : (checks ?? undefined),
    }),
    subject: ({ checks = [] }) => checks.join(', '),
    touches: () => ({}),
    exclusive: () => true,
    async run({ checks = [] }, context) {
      const results = await runChecks(checks, context);
      return { ok: allPassed(results), text: describeResults(results), display: displayResults(results) };
    },
  });
}
