import { randomBytes } from 'node:crypto';
import { MAX_TIMER_MS } from '../../platform/timing.ts';
import { parseJson } from '../../protocol/json.ts';
import type { StopReason } from '../../protocol/messages.ts';
import { type Endpoint, isLocal } from '../endpoint.ts';
import { Fault } from '../failures/fault.ts';
import type { Reader, Reply, Send } from '../wires/codec.ts';
import { streamEvents } from './transport.ts';

const HOSTED_STALL_MS = 300_000;
/** A local model can take minutes to load and to read a long prompt. */
const LOCAL_STALL_MS = 600_000;

export interface WholeReply extends Reply {
  stop: StopReason;
}

function stallLimit(endpoint: Endpoint): number {
  const { settings, preset } = endpoint;
  const usual = isLocal(endpoint) ? LOCAL_STALL_MS : HOSTED_STALL_MS;
  return Math.min(settings.stallMs ?? preset?.stallMs ?? usual, MAX_TIMER_MS);
}

/** Gives every call an id and arguments. The last part of a reply that was cut off is never filled in. */
function tidy(reply: Reply, stop: StopReason): WholeReply {
  const parts = reply.content.filter(
    (part) => part.type === 'call' || part.text || (part.type !== 'text' && part.opaque),
  );
  const content = parts.map((part, index) => {
    if (part.type !== 'call') return part;
    const cut = stop === 'length' && index === parts.length - 1;
    const none = !cut && ['', 'null'].includes(part.arguments.trim());
    return {
      ...part,
      id: part.id || `call_${randomBytes(8).toString('hex')}`,
      arguments: none ? '{}' : part.arguments,
    };
  });
  const last = content.at(-1);
  const unclosed = last?.type === 'call' && !last.arguments.trimEnd().endsWith('}') && !parseJson(last.arguments);
  return { ...reply, content, stop: unclosed && stop === 'end' ? 'length' : stop };
}

function hasOnlyWholeCalls({ content }: Reply): boolean {
  const calls = content.filter((part) => part.type === 'call');
  return calls.length > 0 && calls.every((call) => parseJson(call.arguments));
}

/** Sends a request once. Rejects with a `Fault`, or with the signal's reason. */
export async function attempt(
  endpoint: Endpoint,
  send: Send,
  reader: Reader,
  signal: AbortSignal,
): Promise<WholeReply> {
  signal.throwIfAborted();
  const stallMs = stallLimit(endpoint);
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  const watchdog = setTimeout(hangUp, stallMs);
  signal.addEventListener('abort', hangUp);
  let broken = false;
  try {
    for await (const event of streamEvents(endpoint, send, connection.signal)) {
      signal.throwIfAborted();
      if (reader.push(event)) watchdog.refresh();
    }
  } catch (error) {
    broken = connection.signal.aborted || (error instanceof Fault && error.facts.kind === 'dropped');
    if (!broken) throw error;
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', hangUp);
  }
  signal.throwIfAborted();
  const reply = reader.reply();
  // A reply that has ended is good, whatever then became of its connection.
  if (reply.stop) return tidy(reply, reply.stop);
  if (connection.signal.aborted) throw new Fault(`${stallMs / 1000} s`, { kind: 'stalled' });
  if (!broken && hasOnlyWholeCalls(reply)) return tidy(reply, 'end');
  throw new Fault('', { kind: 'dropped' });
}
