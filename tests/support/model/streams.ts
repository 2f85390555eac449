const fragments = (text) => text.match(/.{1,12}/gsu) ?? [];

/** Events as a server-sent stream. One with a `type` is named after it. */
export function sse(...events) {
  return events
    .map((event) => (event === '[DONE]' ? 'data: [DONE]' : `data: ${JSON.stringify(event)}`))
    .map((data, index) => `${events[index].type ? `event: ${events[index].type}\n` : ''}${data}\n\n`)
    .join('');
}

function chat({ model, text, reasoning, calls, usage }) {
  const chunk = (delta, finish_reason = null) => ({ model, choices: [{ index: 0, delta, finish_reason }] });
  const opening = [
    chunk({ role: 'assistant' }),
    ...fragments(reasoning).map((part) => chunk({ reasoning_content: part })),
    ...fragments(text).map((part) => chunk({ content: part })),
  ];
  const callChunks = calls.flatMap(({ id, name, json }, index) => [
    chunk({ tool_calls: [{ index, id, type: 'function', function: { name } }] }),
    ...fragments(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
  ]);
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
    cost: usage.cost,
  };
  const finish = chunk({}, calls.length ? 'tool_calls' : 'stop');
  return [opening, [...callChunks, finish, { model, choices: [], usage: counts }, '[DONE]']];
}

function responses({ model, text, reasoning, calls, usage }) {
  const output = [];
  const itemEvents = (item, start, deltaType, content) => {
    const output_index = output.push(item) - 1;
    return [
      { type: 'response.output_item.added', output_index, item: { ...item, ...start } },
      ...fragments(content).map((delta) => ({ type: `response.${deltaType}.delta`, output_index, delta })),
      { type: 'response.output_item.done', output_index, item },
    ];
  };
  const summary = [{ type: 'summary_text', text: reasoning }];
  const thought = { type: 'reasoning', id: 'rs_1', summary, encrypted_content: 'sealed' };
  const message = { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text }] };
  const thinking = reasoning ? itemEvents(thought, { summary: [] }, 'reasoning_summary_text', reasoning) : [];
  const saying = text ? itemEvents(message, { content: [] }, 'output_text', text) : [];
  const calling = calls.flatMap(({ id, name, json }) => {
    const item = { type: 'function_call', call_id: id, name, arguments: json };
    return itemEvents(item, { arguments: '' }, 'function_call_arguments', json);
  });
  const counts = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    input_tokens_details: { cached_tokens: usage.cached },
  };
  const completed = {
    type: 'response.completed',
    response: { id: 'resp_1', model, status: 'completed', output, usage: counts },
  };
  return [
    [{ type: 'response.created', response: { model } }, ...thinking, ...saying.slice(0, -1)],
    [...saying.slice(-1), ...calling, completed],
  ];
}

function anthropic({ model, text, reasoning, calls, usage }) {
  let count = 0;
  const block = (content_block, deltas) => {
    const index = count++;
    return [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  };
  const deltas = (type, field, content) => fragments(content).map((part) => ({ type, [field]: part }));
  const signed = [...deltas('thinking_delta', 'thinking', reasoning), { type: 'signature_delta', signature: 'sealed' }];
  const thinking = reasoning ? block({ type: 'thinking', thinking: '', signature: '' }, signed) : [];
  const saying = text ? block({ type: 'text', text: '' }, deltas('text_delta', 'text', text)) : [];
  const calling = calls.flatMap(({ id, name, json }) =>
    block({ type: 'tool_use', id, name, input: {} }, deltas('input_json_delta', 'partial_json', json)),
  );
  const counts = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached };
  const delta = { stop_reason: calls.length ? 'tool_use' : 'end_turn' };
  const closing = [{ type: 'message_delta', delta, usage: { output_tokens: usage.output } }, { type: 'message_stop' }];
  return [
    [{ type: 'message_start', message: { model, usage: counts } }, ...thinking, ...saying.slice(0, -1)],
    [...saying.slice(-1), ...calling, ...closing],
  ];
}

/** A reply's events in two halves: up to the end of its text, where it can hang or drop, and the rest. */
export const streams = { chat, responses, anthropic };
