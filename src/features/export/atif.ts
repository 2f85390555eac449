import manifest from '../../../package.json' with { type: 'json' };
import type { Usage } from '../../protocol/events.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import { type AssistantMessage, callsOf, type Message, textOf } from '../../protocol/messages.ts';
import { IMAGE, modelName, type Trajectory, toolsOf } from './trajectory.ts';

interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  model_name?: string;
  reasoning_content?: string;
  tool_calls?: Array<{ tool_call_id: string; function_name: string; arguments: object }>;
  observation?: { results: Array<{ source_call_id: string; content: string }> };
  metrics?: { prompt_tokens: number; completion_tokens: number; cached_tokens: number; cost_usd?: number };
  is_copied_context?: true;
  extra?: { answered_by: string };
}

function metricsOf({ input, output, cached, cost }: Usage): Step['metrics'] {
  return { prompt_tokens: input, completion_tokens: output, cached_tokens: cached, cost_usd: cost };
}

function agentStep(reply: AssistantMessage): Step {
  const calls = callsOf(reply).map(({ id, name, arguments: text }) => {
    const parsed = parseJson(text);
    return { tool_call_id: id, function_name: name, arguments: isObject(parsed) ? parsed : {} };
  });
  const reasoning = reply.content.flatMap((part) => (part.type === 'reasoning' && part.text) || []);
  return {
    source: 'agent',
    message: textOf(reply),
    model_name: reply.origin && modelName(reply.origin),
    reasoning_content: reasoning.join('\n\n') || undefined,
    tool_calls: calls.length ? calls : undefined,
    metrics: reply.usage && metricsOf(reply.usage),
    extra: reply.origin?.answeredBy ? { answered_by: reply.origin.answeredBy } : undefined,
  };
}

function stepOf(message: Exclude<Message, { role: 'tool' }>): Step {
  if (message.role === 'assistant') return agentStep(message);
  return { source: 'user', message: message.content.map((part) => ('text' in part ? part.text : IMAGE)).join('\n\n') };
}

function stepsOf({ entries, messages, info }: Trajectory): Step[] {
  const steps: Step[] = [];
  // What a fork took from its parent was paid for there.
  const inherited = new Set(messages.slice(0, (info.forkedAtIndex ?? -1) + 1));
  for (const entry of entries) {
    if (entry.role === 'epoch') {
      // An epoch is stored after the prompt that began it, though the model reads it first.
      const place = steps.findLastIndex(({ source }) => source !== 'user') + 1;
      steps.splice(place, 0, { source: 'system', message: entry.system });
    } else if (entry.role === 'tool') {
      const caller = steps.findLast((step) => step.tool_calls?.some((call) => call.tool_call_id === entry.callId));
      const content = [entry.text, ...(entry.images ?? []).map(() => IMAGE)].join('\n');
      if (caller)
        caller.observation = {
          results: [...(caller.observation?.results ?? []), { source_call_id: entry.callId, content }],
        };
    } else
      steps.push({ ...stepOf(entry), ...(inherited.has(entry) && { is_copied_context: true, metrics: undefined }) });
  }
  return steps;
}

/** The Agent Trajectory Interchange Format. Undefined for an empty session, since a trajectory needs a step. */
export function atifRecord(trajectory: Trajectory): object | undefined {
  const { info, teacher } = trajectory;
  const steps = stepsOf(trajectory);
  if (steps.length === 0) return undefined;
  const total = (field: keyof NonNullable<Step['metrics']>): number | undefined => {
    const values = steps.flatMap(({ metrics }) => metrics?.[field] ?? []);
    return values.length ? values.reduce((sum, value) => sum + value) : undefined;
  };
  return {
    schema_version: 'ATIF-v1.8',
    session_id: info.id,
    agent: {
      name: 'cairn',
      version: manifest.version,
      model_name: teacher ?? undefined,
      tool_definitions: toolsOf(trajectory),
    },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: total('prompt_tokens'),
      total_completion_tokens: total('completion_tokens'),
      total_cached_tokens: total('cached_tokens'),
      total_cost_usd: total('cost_usd'),
      total_steps: steps.length,
    },
    extra: {
      lesson_id: info.lessonId,
      outcome: info.outcome,
      outcome_source: info.outcomeSource,
      parent_id: info.parentId,
    },
  };
}
