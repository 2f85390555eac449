import { type Pacer, sleep } from '../../platform/timing.ts';
import type { Usage } from '../../protocol/events.ts';
import type { AssistantMessage } from '../../protocol/messages.ts';
import { ModelError } from '../../protocol/model.ts';
import { alternativesTo, learnFromAnthropic } from '../catalogue.ts';
import { classify, isBadCall, statedWindow } from '../failures/classify.ts';
import { describe, explain, quote, requireKey } from '../failures/explain.ts';
import { Fault } from '../failures/fault.ts';
import { costOf } from '../prices.ts';
import type { Emit, Reader, WireRequest } from '../wires/codec.ts';
import { attempt, type WholeReply } from './attempt.ts';
import { DeltaJoiner } from './batches.ts';
import { type Draft, prepare } from './outgoing.ts';
import { Adaptation } from './quirks.ts';

const DEFAULT_RETRIES = 4;
const MAX_BACKOFF_MS = 30_000;
/** A provider that asks for a longer wait is reported instead. */
const MAX_WAIT_MS = 600_000;

export interface Exchange extends Draft {
  pacer: Pacer;
  signal: AbortSignal;
  emit: Emit;
}

function backoff({ facts }: Fault, retry: number): number {
  // An overloaded provider needs time; a broken connection is worth trying again soon.
  const first = facts.kind === 'answer' ? 1000 : 250;
  return facts.retryAfterMs ?? Math.round(Math.min(first * 2 ** (retry - 1), MAX_BACKOFF_MS) * (1 + Math.random() / 4));
}

/** Waits out a temporary failure, and throws any other. */
async function waitToRetry(job: Exchange, fault: Fault, retry: number): Promise<void> {
  const { endpoint, id, modelFacts, signal } = job;
  const failure = classify(fault);
  const window = failure === 'overflow' && statedWindow(fault);
  if (window) modelFacts.learnLimit('window', window);
  if (failure === 'not_found') throw explain(fault, endpoint, id, await alternativesTo(endpoint, id, signal));
  const of = endpoint.settings.retries ?? DEFAULT_RETRIES;
  const delayMs = backoff(fault, retry);
  if (failure !== 'unavailable' || retry > of || delayMs > MAX_WAIT_MS) throw explain(fault, endpoint, id);
  job.emit({ type: 'retry', attempt: retry, of, delayMs, reason: describe(fault, endpoint) });
  await sleep(delayMs, signal);
}

/** Whether the provider may have objected to something in the request. llama.cpp does that with a 500. */
function isComplaint(fault: Fault): boolean {
  const failure = classify(fault);
  if (fault.facts.kind !== 'answer') return false;
  return failure === 'rejected' || failure === 'not_found' || (failure === 'unavailable' && fault.facts.status === 500);
}

/** What a reply said before a call that its server could not read. The agent tells the model of such a call. */
function withLostCall(job: Exchange, fault: Fault, reader: Reader): WholeReply {
  job.emit({ type: 'notice', level: 'warning', text: `${describe(fault, job.endpoint)}.` });
  const content = reader.reply().content.filter((part) => part.type === 'text' && part.text);
  return { content, stop: 'end', calling: true };
}

async function send(job: Exchange, adaptation: Adaptation): Promise<[WireRequest, WholeReply]> {
  const { endpoint, signal } = job;
  const build = async (): Promise<object> => (await prepare(job, adaptation)).body;
  for (let retry = 1, badCalls = 0; ; ) {
    await job.pacer.wait(endpoint.name, endpoint.settings.paceMs ?? endpoint.preset?.paceMs ?? 0, signal);
    const { codec, shape, body } = await prepare(job, adaptation);
    let streamed = false;
    const joiner = new DeltaJoiner(job.emit);
    const reader = codec.reader((event) => {
      streamed = true;
      joiner.push(event);
    });
    try {
      return [shape, await attempt(endpoint, codec.sender(body), reader, signal).finally(() => joiner.flush())];
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (!streamed && (adaptation.afford(error) || (isComplaint(error) && (await adaptation.adapt(error, build)))))
        continue;
      // A model that gets it wrong twice will go on doing so until it is told.
      if (isBadCall(error) && badCalls++ > 0 && shape.tools.length > 0)
        return [shape, withLostCall(job, error, reader)];
      await waitToRetry(job, error, retry++).catch((failure: unknown) => {
        if (failure instanceof ModelError) failure.midReply = streamed || error.facts.kind === 'ended';
        throw failure;
      });
    }
  }
}

function report(job: Exchange, adaptation: Adaptation, sent: WireRequest, reply: WholeReply): void {
  const { endpoint, id, modelFacts, request } = job;
  const model = `${endpoint.name}/${id}`;
  const warn = (text: string): void => job.emit({ type: 'notice', level: 'warning', text });
  const warnOnce = (text: string, topic = text): void => {
    if (modelFacts.firstTime(topic)) warn(text);
  };
  if (request.temperature !== sent.temperature) warnOnce(`${model} takes no temperature, so it was ignored.`);
  if (request.effort !== sent.effort)
    warnOnce(`${model} does not take the effort "${request.effort}", so it used its own.`);
  if (adaptation.affordable)
    warnOnce(
      `Your ${endpoint.name} balance is low, so replies are held to ${adaptation.affordable} tokens.`,
      'balance',
    );
  if (adaptation.droppedImages) warn(`${model} refused an image, so the request went without images.`);
  if (reply.stop !== 'refusal') return;
  const reason = quote(reply.refusal ?? '', endpoint);
  warn(`${model} refused to ${reply.content.length ? 'go on' : 'answer'}${reason ? `: ${reason}` : '.'}`);
}

async function usageOf({ endpoint, id }: Exchange, { counts }: WholeReply): Promise<Usage | undefined> {
  if (!counts) return undefined;
  const { input, output, cached } = counts;
  const cost = await costOf(endpoint, id, counts);
  return { input, output, cached, ...(cost !== undefined && { cost }) };
}

/** Gets one reply, pacing, adapting and retrying the request as needed. */
export async function exchange(job: Exchange): Promise<AssistantMessage> {
  const { endpoint, id, modelFacts, signal } = job;
  signal.throwIfAborted();
  requireKey(endpoint);
  if (endpoint.name === 'anthropic') await learnFromAnthropic(endpoint, id, modelFacts, signal);
  const adaptation = new Adaptation(job.request, modelFacts);
  const [sent, reply] = await send(job, adaptation);
  adaptation.remember();
  report(job, adaptation, sent, reply);
  const usage = await usageOf(job, reply);
  const origin = {
    provider: endpoint.name,
    model: id,
    wire: sent.endpoint.wire,
    ...(reply.model && { answeredBy: reply.model }),
  };
  const { content, stop, calling } = reply;
  const lostCall = calling && !content.some(({ type }) => type === 'call');
  return { role: 'assistant', content, stop, origin, ...(lostCall && { lostCall }), ...(usage && { usage }) };
}
