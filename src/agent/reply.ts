import type { AgentEvent } from '../protocol/events.ts';
import type { AssistantMessage } from '../protocol/messages.ts';
import type { Model, ModelRequest } from '../protocol/model.ts';

/** One reply from the model. An interrupted one keeps the text that had arrived, and nothing else. */
export async function streamReply(
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
  emit: (event: AgentEvent) => void,
): Promise<AssistantMessage> {
  let partial = '';
  try {
    return await model.stream(request, signal, (event) => {
      if (event.type === 'text') partial += event.delta;
      if (event.type === 'retry') partial = '';
      emit(event);
    });
  } catch (error) {
    if (!signal.aborted) throw error;
    return { role: 'assistant', content: partial.trim() ? [{ type: 'text', text: partial }] : [], stop: 'interrupted' };
  }
}

/** What the user should know about how a reply ended, if anything. */
export function oddEnding({ content, stop }: AssistantMessage): string | undefined {
  if (stop === 'length') return "The reply was cut off at the model's output limit.";
  const said = content.some((part) => part.type === 'call' || (part.type === 'text' && part.text.trim()));
  return stop === 'end' && !said ? 'The model sent an empty reply.' : undefined;
}
