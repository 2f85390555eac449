import type { Agent } from '../../agent/agent.ts';
import type { AgentEvent, DoneEvent } from '../../protocol/events.ts';
import { textOf, userMessage } from '../../protocol/messages.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { ToolContext, ToolResult } from '../../protocol/tool.ts';
import { StepLog } from './steps.ts';

/** The parent's front end follows its own state and questions; of a child it sees only the work. */
const PASSED_ON = new Set<AgentEvent['type']>([
  'tool_call',
  'tool_start',
  'tool_output',
  'tool_result',
  'usage',
  'notice',
  'retry',
]);

export interface SubAgentJob {
  child: Agent;
  prompt: string;
  /** Names the child in its questions. */
  name: string;
  /** The call that it runs under. */
  context: Pick<ToolContext, 'callId' | 'signal' | 'emit' | 'ask'>;
  /** Calls back with each new mode of the parent, until the returned function is called. */
  followMode(listener: (mode: Mode) => void): () => void;
}

/** Runs one turn of a fresh agent, and returns only what it says at the end. */
export async function runSubAgent({ child, prompt, name, context, followMode }: SubAgentJob): Promise<ToolResult> {
  const { callId, signal } = context;
  const steps = new StepLog();
  const ended = new Promise<DoneEvent>((resolve) => {
    child.subscribe((event) => {
      // Ids are unique only within one agent.
      const id = 'id' in event ? { id: `${callId}/${event.id}` } : {};
      if (PASSED_ON.has(event.type)) context.emit({ ...event, ...id, parentCallId: callId });
      if (event.type === 'tool_result') steps.add(event);
      if (event.type === 'done') resolve(event);
      if (event.type !== 'approval') return;
      const { question } = event;
      const relayed =
        question.kind === 'permission'
          ? {
              ...question,
              callId: `${callId}/${question.callId}`,
              reason: `Asked by the sub-agent "${name}". ${question.reason}`,
            }
          : question;
      void context.ask(relayed).then((answer) => child.send({ type: 'answer', id: event.id, answer }));
    });
  });
  const stop = (): void => child.send({ type: 'interrupt' });
  const unfollow = followMode((mode) => child.send({ type: 'set_mode', mode }));
  signal.addEventListener('abort', stop);
  child.send({ type: 'prompt', message: userMessage(prompt) });
  if (signal.aborted) stop();
  const { reason, error, refused } = await ended;
  signal.removeEventListener('abort', stop);
  unfollow();

  const last = child.parts.session.last('assistant');
  const report = (last && textOf(last.entry)) || 'The sub-agent gave no report.';
  const failure = reason !== 'finished' && `[The sub-agent did not finish. ${error ?? 'The user interrupted it.'}]`;
  const refusals =
    refused.length > 0 && `[Refused: ${refused.map((call) => `${call.name} ${call.subject}`).join('; ')}]`;
  return {
    ok: reason === 'finished',
    pinned: true,
    steps: steps.toStore(),
    // Of a failure, people are shown the first line.
    text: [failure, report, refusals].filter(Boolean).join('\n\n'),
  };
}
