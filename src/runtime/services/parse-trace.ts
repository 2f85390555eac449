import { UsageError } from '../../protocol/errors.ts';
import { MAX_NESTING, nestsTooDeep } from '../../protocol/json.ts';
import type { Message } from '../../protocol/messages.ts';
import { fromTrace } from '../../providers/trace.ts';

const MAX_TRACE_MESSAGES = 10_000;

export function parseTrace(text: string): { system?: string; messages: Message[] } {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UsageError('--from-trace needs a JSON array of messages on stdin, such as --trace prints.');
  }
  if (nestsTooDeep(json) || (Array.isArray(json) && json.length > MAX_TRACE_MESSAGES))
    throw new UsageError(
      `A trace holds at most ${MAX_TRACE_MESSAGES} messages, nested ${MAX_NESTING} levels deep. Shorten it.`,
    );
  return fromTrace(json);
}
