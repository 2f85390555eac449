import { parseJson } from '../../protocol/json.ts';
import { callsOf, type Message, type Note, type ToolSchema, textOf, userMessage } from '../../protocol/messages.ts';
import type { ModelRequest } from '../../protocol/model.ts';
import instructions from './instructions.md';

/** Unless it has to choose between these in words, a small model gives its answer and then repeats its last call. */
const NEXT = { call: 'call a tool', end: 'wait for the user' };

/** Earlier replies are shown in the form that is asked for, since a small model copies what it sees. */
function withoutCalls(item: Message | Note): Message | Note {
  if (item.role === 'tool')
    return userMessage(`<tool-result name="${item.name}" ok="${item.ok}">\n${item.text}\n</tool-result>`, item.images);
  if (item.role !== 'assistant') return item;
  const calls = callsOf(item).map((call) => ({ name: call.name, arguments: parseJson(call.arguments) ?? {} }));
  return {
    ...item,
    content: [
      { type: 'text', text: JSON.stringify({ text: textOf(item), next: calls.length ? NEXT.call : NEXT.end, calls }) },
    ],
  };
}

/** The same request with the tools in its prompt, and the calls and results as text. */
export function asStructured(request: ModelRequest): ModelRequest {
  const tools = request.tools.map(
    ({ name, description, parameters }) => `- ${name}: ${description} ${JSON.stringify(parameters)}`,
  );
  const system = `${request.system}\n\n${instructions}\n${tools.join('\n')}`;
  return { ...request, system, tools: [], history: request.history.map(withoutCalls) };
}

/** The JSON Schema of a reply, for a server that can hold the model to one. */
export function replySchema(tools: ToolSchema[]): Record<string, unknown> {
  const object = (properties: object): Record<string, unknown> => ({
    type: 'object',
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  const calls = tools.map(({ name, parameters }) =>
    object({ name: { type: 'string', enum: [name] }, arguments: parameters }),
  );
  return object({
    text: { type: 'string' },
    next: { type: 'string', enum: Object.values(NEXT) },
    calls: { type: 'array', items: { anyOf: calls } },
  });
}
