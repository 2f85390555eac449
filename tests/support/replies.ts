const chunk = (choice, more = {}) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], ...more })}\n\n`;

/** A Chat Completions reply with this delta, ended for this reason. */
export const ending = (delta, reason, more) => ({
  sse: `${chunk({ delta })}${chunk({ delta: {}, finish_reason: reason }, more)}data: [DONE]\n\n`,
});
export const cutText = (content) => ending({ content }, 'length');
/** A call whose arguments are exactly this text. */
export const rawCall = (name, text, reason = 'tool_calls', more = undefined) =>
  ending({ tool_calls: [{ index: 0, id: 'raw', function: { name, arguments: text } }] }, reason, more);
