import * as z from 'zod';
import type { Answer } from '../../protocol/questions.ts';
import { defineTool, type ToolResult } from '../../protocol/tool.ts';

export const proposePlanTool = defineTool({
  name: 'propose_plan',
  kind: 'plan',
  label: 'plan',
  audience: 'main',
  description: 'In plan mode only: give the user your finished plan, in Markdown, to approve. Approval ends plan mode.',
  input: z.object({ plan: z.string().min(1) }),
  subject: ({ plan }) => /[^#\s].*/.exec(plan)?.[0] ?? '',
  touches: () => ({}),
  async run({ plan }, context) {
    if (context.mode() !== 'plan')
      return { text: 'Plan mode is off, so no approval is needed. Proceed with the work.' };
    const answer = await context.ask({ kind: 'plan', plan });
    if (answer.choice === 'approve') return approved(plan, answer.plan ?? plan);
    const feedback = (answer.choice === 'no' && answer.feedback) || '';
    const shown = `${plan.trimEnd()}\n\n*Not approved.* ${feedback}`.trimEnd();
    return { text: notApproved(answer), display: { kind: 'markdown', text: shown } };
  },
});

function approved(proposed: string, final: string): ToolResult {
  const text =
    final.trim() === proposed.trim()
      ? 'The user approved the plan, and plan mode is off. Carry it out now.'
      : `The user edited and approved the plan, and plan mode is off. Carry out their version now:\n\n${final}`;
  return { text, display: { kind: 'markdown', text: final } };
}

function notApproved(answer: Answer): string {
  if (answer.choice === 'no' && answer.unattended) {
    return 'Nobody is here to review the plan, so plan mode stays on. Give the whole plan as your final answer.';
  }
  return answer.choice === 'no' && answer.feedback
    ? `The plan is not approved. Revise it and propose it again. The user said:\n\n${answer.feedback}`
    : 'The user did not approve the plan, so plan mode stays on. Ask what they would like changed.';
}
